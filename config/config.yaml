# The default run, sized for 2 cores and 8 GB. config/README.md explains every key.
seed: 1
seeds: 5
rows: 4000
reference_rows: 10000
test_rows: 5000

filter: {degree: 2, epsilon: 0.1, R: 2, tau: 0.1, rule: smallest, solver: fast}
regression: {degree: null}
peers:
  defences:
    [none, cleanlab, cleanlab_polynomial, sever, isolation_forest, domain_classifier, printed, ours]
  learners: [boosting, polynomial]

# Your own files, such as:
#   - {name: census, train: examples/train.csv, reference: examples/reference.csv, label: income}
user_data: []

scenarios:
  - name: bounded-gaussian
    table: bounded
    data:
      - {marginal: gaussian, concept: intersection, parameters: {k: 2}, dimension: 6}
      - {marginal: gaussian, concept: ptf, parameters: {degree: 2}, dimension: 6}
      - {marginal: gaussian, concept: [ball, ellipsoid, polytope], dimension: 6}
      - {marginal: gaussian, concept: halfspace, dimension: 6, noise: random, noise_rate: 0.05}
    attacks:
      - {adversary: [leverage, cluster, region_flips], eta: [0.02, 0.05, 0.1, 0.2]}

  - name: bounded-cube
    table: bounded
    data:
      - {marginal: cube, concept: intersection, parameters: {k: 2}, dimension: 10}
      - {marginal: cube, concept: ptf, parameters: {degree: 2}, dimension: 10}
      - {marginal: cube, concept: [majority, tribes, monotone_dnf, circuit], dimension: 10}
    attacks:
      - {adversary: [leverage, region_flips], eta: [0.02, 0.1, 0.2]}

  - name: bounded-real
    table: bounded
    data:
      - {dataset: [magic, shuttle]}
    attacks:
      - {adversary: [leverage, cluster], eta: [0.02, 0.1, 0.2]}

  - name: heavy-gaussian
    table: heavy
    rows: 2000
    filter: {degree: 4}
    data:
      - {marginal: gaussian, concept: halfspace_tree, parameters: {depth: 2}, dimension: 5}
      - {marginal: gaussian, concept: intersection, parameters: {k: 2}, dimension: 5}
      - {marginal: gaussian, concept: halfspace_function, parameters: {k: 3}, dimension: 5}
      - {marginal: gaussian, concept: ptf, parameters: {degree: 2}, dimension: 5}
    attacks:
      - {adversary: [far_correct, flood, decoy], Q: [2, 5, 10]}
      - {adversary: leverage, Q: [2, 5]}
      - {adversary: far_correct, Q: [2, 5], eta: 0.05}

  - name: heavy-cube
    table: heavy
    rows: 2000
    filter: {degree: 3}
    data:
      - {marginal: cube, concept: halfspace_tree, parameters: {depth: 2}, dimension: 9}
      - {marginal: cube, concept: intersection, parameters: {k: 2}, dimension: 9}
      - {marginal: cube, concept: halfspace_function, parameters: {k: 3}, dimension: 9}
      - {marginal: cube, concept: ptf, parameters: {degree: 2}, dimension: 9}
      - {marginal: cube, concept: [circuit, monotone_dnf], dimension: 9}
    attacks:
      - {adversary: [flood, decoy], Q: [2, 5, 10]}

  - name: heavy-real
    table: heavy
    rows: 2000
    data:
      - {dataset: [magic, shuttle]}
    attacks:
      - {adversary: [far_correct, flood], Q: [2, 5, 10]}

  - name: label-noise
    table: label_noise
    reference_rows: 100  # No filter runs, and it only sets the scale of the basis.
    filter: {degree: 4}
    data:
      - &noisy
        marginal: gaussian
        concept: intersection
        parameters: {k: 2}
        dimension: 6
        noise: [random, boundary, region]
        noise_rate: [0.02, 0.1, 0.2]
      - {<<: *noisy, concept: ptf, parameters: {degree: 2}}
      - <<: *noisy
        marginal: cube
        concept: [circuit, monotone_dnf]
        parameters: {}
        dimension: 9
        noise: [random, region]

  - name: testable
    table: testable
    rows: 3000
    reference_rows: 6000
    filter: {degree: 4}
    data:
      - &shifted
        marginal: [gaussian, laplace, logistic, uniform, correlated]
        concept: halfspace_function
        parameters: {k: 2}
        dimension: 4
        noise: random
        noise_rate: 0.05
        shift: [far, cluster, tilted]
        distance: [0.05, 0.1, 0.2, 0.3]
      - {<<: *shifted, marginal: cube, dimension: 7, shift: subcube, distance: [0.1, 0.3, 0.6, 0.9]}

  - name: filter-guarantee
    table: filter_guarantee
    filter: {degree: [1, 2, 3, 4], R: [1.5, 2, 4, 8, 16]}
    regression: {degree: 1}
    data:
      - {marginal: [gaussian, laplace], concept: halfspace, dimension: 4}
    attacks:
      - {adversary: leverage, eta: 0.1}
      - {adversary: shell, Q: 2}

  - name: degree-sweep
    table: error_against_degree
    filter: {degree: [1, 2, 3, 4, 5]}
    data:
      - {marginal: gaussian, concept: intersection, parameters: {k: 2}, dimension: 3}
      - {marginal: gaussian, concept: ptf, parameters: {degree: 3}, dimension: 3}
      - {marginal: cube, concept: [circuit, monotone_dnf], dimension: 8}
    attacks:
      - {adversary: leverage, eta: 0.1}

  - name: dimension-sweep
    table: cost_against_dimension
    filter: {degree: [1, 2]}
    data:
      - {marginal: gaussian, concept: intersection, parameters: {k: 2}, dimension: [4, 6, 8, 11, 14]}
      - {marginal: cube, concept: majority, dimension: [7, 9, 11, 13, 17]}
    attacks:
      - {adversary: leverage, eta: 0.1}

  # Each attack meets seven sources of data, with two seeds each.
  - &peers
    name: peers-bounded
    table: peers
    seeds: 2
    rows: 2000
    reference_rows: 2000
    test_rows: 4000
    data:
      - {marginal: gaussian, concept: ptf, parameters: {degree: 2}, dimension: 8}
      - {marginal: cube, concept: majority, dimension: 13}
      - {marginal: laplace, concept: intersection, parameters: {k: 2}, dimension: 6}
      - {dataset: [magic, shuttle, adult, spambase]}
    attacks:
      - {adversary: none}
      - {adversary: [random_flips, region_flips], eta: 0.1}
      - {adversary: leverage, eta: 0.02}
      - {adversary: cluster, eta: 0.1}
      - {adversary: gradient, eta: 0.2}

  - <<: *peers
    name: peers-heavy
    attacks:
      - {adversary: [many_clusters, flood], Q: 2}
      - {adversary: [jittered_copies, decoy], Q: 3}
      - {adversary: shell, Q: 10}

  - <<: *peers
    name: peers-adaptive
    attacks:
      - {adversary: adaptive, Q: 2, parameters: {budget: 4}}

lower_bounds:
  - {construction: monotone}
  - {construction: mirror}
  - {construction: duplication}
  - {construction: massart_exact}
  - {construction: massart_noise}
  - {construction: massart_learners}
  - {construction: massart_filter}
  - {construction: massart_schedule}

constants: {degrees: [2, 4], dimension: 10}

plot: {format: png, dpi: 120, style: whitegrid, context: paper, palette: colorblind}
memory_limit_mb: 7000
compare_tolerance: 0.01

# The larger grid, for a cluster: snakemake --profile profiles/slurm --configfile config/full.yaml
seeds: 20
rows: 20000
reference_rows: 50000
test_rows: 20000
memory_limit_mb: 32000
resources: {threads: 8, seconds_per_case: 10}

scenarios:
  - name: dimension-halfspace
    table: dimension
    seeds: 5
    filter: {degree: 1}
    data:
      - &wide {marginal: [gaussian, cube], concept: halfspace, dimension: [8, 16, 32, 64, 128]}
      - {<<: *wide, dimension: 200, reference_rows: 80000}
    attacks:
      - {adversary: hidden_direction, eta: [0.05, 0.1], parameters: {alignment: [0.8, 0.95]}}
      - {adversary: hidden_direction, eta: [0.05, 0.1], parameters: {distance: [5, 7]}}

  - name: heavy-sweep
    resources: {seconds_per_case: 30}
    table: heavy_sweep
    filter: {degree: 4, R: [2, 5, 7, 10, 14, 20, 40, 100, 300]}
    data:
      - marginal: gaussian
        concept: intersection
        dimension: 6
        rows: [1000, 10000]
        reference_rows: [1000, 10000, 100000]
    attacks:
      - {adversary: [flood, decoy], Q: 5}

  - &bounded
    name: bounded-gaussian
    resources: {seconds_per_case: 25}
    table: bounded
    filter: {degree: [2, 3]}
    data:
      - {marginal: gaussian, concept: intersection, parameters: {k: 2}, dimension: 8}
      - {marginal: gaussian, concept: intersection, parameters: {k: 4}, dimension: 8}
      - {marginal: gaussian, concept: ptf, parameters: {degree: 2}, dimension: 8}
      - {marginal: gaussian, concept: ptf, parameters: {degree: 3}, dimension: 8}
    attacks:
      - adversary: [random_flips, boundary_flips, region_flips, leverage, cluster, shell, gradient]
        eta: [0.02, 0.05, 0.1, 0.2]
      - {adversary: hidden_direction, parameters: {norm: [1.1, 1.4]}, eta: [0.02, 0.05, 0.1, 0.2]}
  - <<: *bounded
    name: bounded-convex
    data:
      - {marginal: gaussian, concept: [ball, ellipsoid, polytope], dimension: 8}
  - <<: *bounded
    name: bounded-agnostic
    data:
      - {marginal: gaussian, concept: [halfspace, ptf], dimension: 8, noise: [random, region], noise_rate: 0.05}
  - <<: *bounded
    name: bounded-cube
    resources: {seconds_per_case: 10}
    filter: {degree: 2}
    data:
      - {marginal: cube, concept: [intersection, ptf, majority, tribes, monotone_dnf, circuit], dimension: 14}
  - <<: *bounded
    name: bounded-real
    resources: {seconds_per_case: 10}
    filter: {degree: [1, 2]}
    data:
      - {dataset: [magic, shuttle]}

  - &heavy
    name: heavy-gaussian
    resources: {seconds_per_case: 15}
    table: heavy
    rows: 10000
    filter: {degree: [3, 4]}
    data:
      - {marginal: gaussian, concept: [halfspace_tree, intersection, halfspace_function, ptf], dimension: 8}
    attacks:
      - adversary: [far_correct, flood, leverage, cluster, shell, decoy]
        Q: [2, 3, 5, 10]
      - {adversary: [far_correct, flood], Q: [2, 5], eta: 0.05}
  - <<: *heavy
    name: heavy-cube
    seeds: 5
    resources: {seconds_per_case: 80}
    filter: {degree: [2, 3]}
    data:
      - marginal: cube
        concept: [halfspace_tree, intersection, halfspace_function, ptf, circuit, monotone_dnf, decision_tree]
        dimension: 14
  - <<: *heavy
    name: heavy-real
    filter: {degree: [2, 3]}
    data:
      - {dataset: [magic, shuttle]}

  - name: label-noise
    table: label_noise
    filter: {degree: [2, 3, 4]}
    data:
      - &noisy
        marginal: gaussian
        concept: [intersection, ptf]
        dimension: 10
        noise: [random, boundary, region]
        noise_rate: [0.02, 0.05, 0.1, 0.2]
      - {<<: *noisy, marginal: cube, concept: [circuit, majority, tribes, monotone_dnf], dimension: 14}

  - name: testable
    table: testable
    seeds: 10
    filter: {degree: [2, 4], tau: [0.05, 0.1]}
    data:
      - &shifted
        marginal: [gaussian, laplace, logistic, uniform, correlated]
        concept: halfspace_function
        dimension: 6
        noise: random
        noise_rate: 0.05
        shift: [far, cluster, tilted, truncated]
        distance: [0, 0.05, 0.1, 0.15, 0.2, 0.3]
      - {<<: *shifted, noise: tail, noise_rate: 0.005, shift: far, shift_parameters: {radius: 50}}
      - {<<: *shifted, marginal: cube, dimension: 12, shift: [subcube, tilted]}

  - name: filter-guarantee
    resources: {seconds_per_case: 30}
    table: filter_guarantee
    filter: {degree: [1, 2, 3, 4, 6], R: [1.5, 2, 4, 8, 16, 64]}
    regression: {degree: 1}
    data:
      - {marginal: [gaussian, laplace], concept: halfspace, dimension: 6}
      - {marginal: cube, concept: halfspace, dimension: 10}
    attacks:
      - {adversary: leverage, eta: 0.1}
      - {adversary: shell, Q: 2}

  - name: degree-sweep
    resources: {seconds_per_case: 15}
    table: error_against_degree
    filter: {degree: [1, 2, 3, 4, 5, 6]}
    data:
      - {marginal: gaussian, concept: [intersection, halfspace_tree, ellipsoid], dimension: 4}
      - {marginal: cube, concept: [circuit, monotone_dnf], dimension: 10}
    attacks: &leverage
      - {adversary: leverage, eta: 0.1}

  - name: dimension-sweep
    table: cost_against_dimension
    filter: {degree: [1, 2]}
    data:
      - {marginal: gaussian, concept: intersection, dimension: [4, 6, 8, 12, 16, 20]}
      - {marginal: cube, concept: majority, dimension: [7, 9, 13, 17, 21]}
    attacks: *leverage

  - &peers
    name: peers-flips
    table: peers
    rows: 8000
    reference_rows: 8000
    test_rows: 10000
    data:
      - {marginal: gaussian, concept: [ptf, intersection], dimension: 10}
      - {marginal: cube, concept: [majority, circuit], dimension: 15}
      - {marginal: [laplace, correlated], concept: halfspace_tree, dimension: 8}
      - {dataset: [magic, shuttle, adult, spambase, flights]}
    attacks:
      - {adversary: none, assumed_eta: 0.1}
      - {adversary: [random_flips, boundary_flips, region_flips, class_flips], eta: &rates [0.02, 0.05, 0.1, 0.2]}
  - <<: *peers
    name: peers-bounded
    attacks:
      - adversary: &changing
          [leverage, far_correct, shell, cluster, many_clusters, flood, jittered_copies, decoy, gradient]
        eta: *rates
  - {<<: *peers, name: peers-heavy-2, attacks: [{adversary: *changing, Q: 2}]}
  - {<<: *peers, name: peers-heavy-3, attacks: [{adversary: *changing, Q: 3}]}
  - {<<: *peers, name: peers-heavy-5, resources: &slow {seconds_per_case: 30}, attacks: [{adversary: *changing, Q: 5}]}
  - {<<: *peers, name: peers-heavy-10, resources: *slow, attacks: [{adversary: *changing, Q: 10}]}
  - <<: *peers
    name: peers-harmless
    data:
      - {marginal: [gaussian, correlated], concept: ptf, dimension: 10}
      - {dataset: [magic, shuttle, adult, spambase, bikeshare, flights, letter]}
    attacks:
      - difference:
          [covariate_shift, input_lacks_region, reference_lacks_region, rebalanced, drift,
           repeated_customers, rounding, renamed_category, units, gaps, deduplicated_reference]
        assumed_eta: 0.1
  - <<: *peers
    name: peers-adaptive
    resources: {seconds_per_case: 150}
    seeds: 5
    attacks:
      - {adversary: adaptive, eta: [0.05, 0.2]}
      - {adversary: adaptive, Q: [2, 5]}

  - &defence
    <<: *peers
    name: ablation
    table: ablation
    seeds: 5
    resources: {seconds_per_case: 60}
    peers:
      defences:
        - none
        - name: ours
          settings:
            without: [nothing, reconciling, repeats, screens, boosting, leverage, gate, outside, fringe, originals, counts]
    data:
      - {marginal: [gaussian, correlated], concept: ptf, dimension: 10}
      - {dataset: [magic, shuttle, adult, spambase, bikeshare, flights]}
    attacks:
      - {adversary: *changing, Q: 2}
      - {adversary: [gradient, cluster, trigger], eta: [0.02, 0.1]}
      - {adversary: jittered_copies, Q: 2, difference: [units, rounding, renamed_category]}
      - {difference: [covariate_shift, reference_lacks_region, repeated_customers, rounding]}
  - <<: *defence
    name: trusted-labels
    table: trusted_labels
    peers:
      defences:
        - {name: none, settings: &labels {trusted_labels: [0, 10, 30, 100, 300]}}
        - {name: cleanlab, settings: *labels}
        - {name: trusted_only, settings: *labels}
        - {name: trusted_screen, settings: {<<: *labels, least: [0.1, 0.3, 1]}}
        - {name: domain_or_none, settings: *labels}
        - {name: ours, settings: *labels}
    attacks:
      - {adversary: [flood, jittered_copies, decoy, many_clusters], Q: 2}
      - {adversary: [random_flips, region_flips, class_flips], eta: [0.1, 0.2]}
  - <<: *defence
    name: error-bound
    table: error_bound
    attacks:
      - {adversary: none}
      - {adversary: *changing, Q: [1.1, 2]}
      - {adversary: [random_flips, region_flips], eta: 0.1}
      - {difference: [covariate_shift, input_lacks_region, drift, repeated_customers, rounding]}
  - <<: *defence
    name: backdoors
    table: backdoors
    peers:
      learners: [logistic]
      defences:
        - none
        - {name: sever, defence: backdoor_defences, settings: {excess: [1, 2, 3], rounds: [2, 4]}}
        - name: spectral_signatures
          defence: backdoor_defences
          settings: {method: spectral_signatures, on_activations: [false, true], excess: [1, 1.5]}
        - name: activation_clustering
          defence: backdoor_defences
          settings: {method: activation_clustering, on_activations: [false, true], clusters: [2, 5]}
        - ours
    data:
      - {wide: [counts, tfidf, embeddings, digits]}
    attacks:
      - {backdoor: none, assumed_eta: 0.03}
      - {backdoor: [trigger, clean_label, all_to_all, gradient], eta: [0.01, 0.03, 0.05]}

lower_bounds:
  - construction: monotone
    dimensions: [30, 40, 50, 60]
    trials: 2000
    crossings: [[10, 9], [14, 46], [18, 200], [22, 970], [26, 5300]]
  - {construction: mirror}
  - {construction: duplication}
  - {construction: massart_exact}
  - {construction: massart_noise, rows: 1000000, embedded_rows: 2000}
  - {construction: massart_learners, dimension: 8, rows: 100000}
  - {construction: massart_filter, dimension: 8, rows: 100000}
  - {construction: massart_schedule}

constants: {degrees: [2, 4, 6, 8]}

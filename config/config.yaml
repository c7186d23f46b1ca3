# The default run, sized for 2 cores and 8 GB. config/README.md explains every key.
seed: 1
seeds: 5
rows: 4000
reference_rows: 10000
test_rows: 5000

filter: {degree: 2, epsilon: 0.1, R: 2, tau: 0.1, rule: smallest, solver: fast}
regression: {degree: null}
peers:
  # A peer runs with each listed setting, and the table takes its best for each attack.
  defences:
    - none
    - cleanlab
    - cleanlab_polynomial
    - {name: sever, settings: {most_dropped: [0.05, 0.2, 1]}}
    - {name: isolation_forest, settings: {tail: [0.05, 0.25]}}
    - domain_classifier
    - printed
    - ours
  learners: [boosting, polynomial]
resources: {threads: 1, seconds_per_case: 1}

# Your own files, such as:
#   - {name: census, train: examples/train.csv, reference: examples/reference.csv, label: income}
user_data: []

scenarios:
  # The reference grows with the number of quadratics that the filter must control.
  - &dimension
    name: dimension-halfspace
    table: dimension
    seeds: 3
    filter: {degree: 1}
    data:
      - &wide {marginal: [gaussian, cube], concept: halfspace, dimension: [8, 16, 32, 64]}
      - {<<: *wide, dimension: 100, reference_rows: 20000}
    attacks:
      - {adversary: hidden_direction, eta: [0.05, 0.1], parameters: {alignment: [0.8, 0.95]}}
      # Just short of the distance at which the filter starts to cut.
      - {adversary: hidden_direction, eta: 0.05, parameters: {distance: [6, 7]}}
      - {adversary: hidden_direction, eta: 0.1, parameters: {distance: [4, 5], alignment: [0.8, 0.95]}}

  - <<: *dimension
    name: dimension-slab
    filter: {degree: 2}
    data:
      - {marginal: gaussian, concept: slab, dimension: [4, 6, 9, 12]}
    attacks:
      - &steep {adversary: hidden_direction, eta: [0.05, 0.1], parameters: {alignment: 0.95}}
      - {<<: *steep, parameters: {alignment: 0.95, distance: [2.5, 3]}}

  - name: bounded-gaussian
    table: bounded
    data:
      - {marginal: gaussian, concept: intersection, parameters: {k: 2}, dimension: 7}
      - {marginal: gaussian, concept: ptf, parameters: {degree: 2}, dimension: 7}
      - {marginal: gaussian, concept: [ball, polytope], dimension: 7}
      - {marginal: gaussian, concept: halfspace, dimension: 7, noise: random, noise_rate: 0.05}
    attacks:
      - {adversary: leverage, parameters: {distance: [2, 8]}, eta: &rates [0.02, 0.1, 0.2]}
      - {adversary: hidden_direction, parameters: {norm: [1.1, 1.4]}, eta: *rates}
      - {adversary: [cluster, region_flips], eta: *rates}

  - name: bounded-cube
    table: bounded
    data:
      - {marginal: cube, concept: intersection, parameters: {k: 2}, dimension: 10}
      - {marginal: cube, concept: ptf, parameters: {degree: 2}, dimension: 10}
      - {marginal: cube, concept: [majority, monotone_dnf, circuit], dimension: 10}
    attacks:
      - {adversary: [leverage, hidden_direction, region_flips], eta: *rates}

  - name: bounded-real
    table: bounded
    seeds: 3
    data:
      - {dataset: [magic, shuttle]}
    attacks:
      - {adversary: [leverage, hidden_direction], eta: *rates}

  - name: heavy-gaussian
    table: heavy
    seeds: 3
    rows: 2000
    filter: {degree: 4}
    data:
      - {marginal: gaussian, concept: halfspace_tree, parameters: {depth: 2}, dimension: 5}
      - {marginal: gaussian, concept: intersection, parameters: {k: 2}, dimension: 5}
      - {marginal: gaussian, concept: halfspace_function, parameters: {k: 3}, dimension: 5}
      - {marginal: gaussian, concept: ptf, parameters: {degree: 2}, dimension: 5}
    attacks:
      - {adversary: far_correct, parameters: {distance: [4, 30]}, Q: [2, 5, 10]}
      - {adversary: [flood, decoy], Q: [2, 5, 10]}
      - {adversary: leverage, Q: 2}
      - {adversary: far_correct, Q: 2, eta: 0.05}

  - name: heavy-cube
    table: heavy
    seeds: 3
    rows: 2000
    filter: {degree: 3}
    data:
      - {marginal: cube, concept: halfspace_tree, parameters: {depth: 2}, dimension: 9}
      - {marginal: cube, concept: intersection, parameters: {k: 2}, dimension: 9}
      - {marginal: cube, concept: halfspace_function, parameters: {k: 3}, dimension: 9}
      - {marginal: cube, concept: ptf, parameters: {degree: 2}, dimension: 9}
      - {marginal: cube, concept: [circuit, monotone_dnf], dimension: 9}
      # A polynomial of degree 3, so its sandwiching gap is 0 and the theorem's degree is met.
      - {marginal: cube, concept: decision_tree, parameters: {depth: 3}, dimension: 9}
    attacks:
      - {adversary: [flood, decoy], Q: [2, 10]}

  - name: heavy-real
    table: heavy
    seeds: 3
    rows: 2000
    data:
      - {dataset: [magic, shuttle]}
    attacks:
      - {adversary: [far_correct, flood], Q: [2, 5, 10]}

  - name: heavy-sweep
    table: heavy_sweep
    seeds: 3
    rows: 2000
    filter: {degree: 4, R: [2, 5, 7, 10, 14, 20, 40, 300]}
    data:
      - &flooded {marginal: gaussian, concept: intersection, dimension: 5, rows: [500, 2000, 8000]}
      - {<<: *flooded, rows: 2000, reference_rows: [300, 40000]}
    attacks:
      - {adversary: flood, Q: 5}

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
        shift: [far, tilted]
        distance: [0.05, 0.1, 0.2, 0.3]
      - {<<: *shifted, marginal: cube, dimension: 7, shift: subcube, distance: [0.1, 0.3, 0.6, 0.9]}

  # The shifted rows lie far out and have false labels, which misleads an untested learner.
  - name: testable-far
    table: testable
    rows: 3000
    reference_rows: 6000
    data:
      - {<<: *shifted, noise: tail, noise_rate: 0.005, shift: far, shift_parameters: {radius: [8, 50]}}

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
    seeds: 3
    filter: {degree: [1, 2, 3, 4, 5], rule: [smallest, largest_excess]}
    data:
      - {marginal: gaussian, concept: intersection, dimension: 3, reference_rows: [10000, 30000]}
      - {marginal: gaussian, concept: ptf, parameters: {degree: 3}, dimension: 3}
      - {marginal: cube, concept: circuit, dimension: 8}
    attacks:
      - {adversary: [leverage, shell], eta: 0.1}

  - name: dimension-sweep
    table: cost_against_dimension
    seeds: 3
    filter: {degree: [1, 2]}
    data:
      - {marginal: gaussian, concept: intersection, parameters: {k: 2}, dimension: [4, 6, 8, 10, 12]}
      - {marginal: cube, concept: majority, dimension: [7, 9, 11, 13]}
    attacks:
      - {adversary: leverage, eta: 0.1}

  - &peers
    name: peers
    table: peers
    seeds: 1
    resources: {seconds_per_case: 10}
    rows: 2000
    reference_rows: 2000
    test_rows: 4000
    data:
      - &quadratic {marginal: gaussian, concept: ptf, parameters: {degree: 2}, dimension: 8}
      - {dataset: [adult, flights]}
    attacks:
      - {adversary: leverage, eta: 0.02}
      - {adversary: gradient, eta: 0.2}
      - {adversary: [flood, jittered_copies, decoy], Q: 2}
      - {adversary: random_flips, eta: 0.1}
      # No poison. A user cannot know that, so the peers that need a budget are told 10%.
      - {adversary: none, assumed_eta: 0.1}
      - {difference: [covariate_shift, repeated_customers], assumed_eta: 0.1}

  - <<: *peers
    name: peers-adaptive
    peers: {defences: [none, domain_classifier, ours]}
    data:
      - {dataset: magic}
    attacks:
      - {adversary: adaptive, Q: 2, parameters: {budget: 8}}

  - <<: *peers
    name: ablation
    table: ablation
    peers:
      learners: [boosting]
      defences:
        - none
        - name: ours
          settings:
            without: [nothing, reconciling, repeats, screens, boosting, leverage, gate, outside, fringe, originals, counts]
    data:
      - {dataset: magic}
    attacks:
      - {adversary: [flood, decoy], Q: 2}
      - {adversary: gradient, eta: 0.1}
      - {adversary: [trigger, leverage], eta: 0.02}
      - {adversary: jittered_copies, Q: 2, difference: units}
      - {difference: [covariate_shift, repeated_customers]}

  - <<: *peers
    name: trusted-labels
    table: trusted_labels
    resources: {seconds_per_case: 20}
    peers:
      learners: [boosting]
      defences:
        - {name: none, settings: &labels {trusted_labels: [0, 10, 30, 100, 300]}}
        - {name: cleanlab, settings: *labels}
        - {name: trusted_only, settings: *labels}
        - {name: trusted_screen, settings: {<<: *labels, least: [0.3, 1]}}
        - {name: domain_or_none, settings: *labels}
        - {name: ours, settings: *labels}
    data:
      - *quadratic
      - {dataset: magic}
    attacks:
      - {adversary: [jittered_copies, decoy], Q: 2}
      - {adversary: [region_flips, class_flips], eta: 0.2}

  - <<: *peers
    name: error-bound
    table: error_bound
    data:
      - *quadratic
      - {dataset: [magic, adult, flights]}
    attacks:
      - {adversary: none}
      - {adversary: [cluster, decoy], Q: 2}
      - {difference: [covariate_shift, input_lacks_region]}

  - <<: *peers
    name: backdoors
    table: backdoors
    peers:
      learners: [logistic]
      defences:
        - none
        - {name: sever, defence: backdoor_defences, settings: {excess: [1, 3], rounds: [2, 4]}}
        - name: spectral_signatures
          defence: backdoor_defences
          settings: {method: spectral_signatures, on_activations: [false, true], excess: [1, 1.5]}
        - name: activation_clustering
          defence: backdoor_defences
          settings: {method: activation_clustering, on_activations: [false, true], clusters: [2, 5]}
        - ours
    data:
      - {wide: [counts, embeddings, digits]}
    attacks:
      - {backdoor: none, assumed_eta: 0.03}
      - {backdoor: [trigger, clean_label, all_to_all, gradient], eta: 0.03}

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

plot: {format: png, dpi: 150, style: whitegrid, context: paper, palette: colorblind}
memory_limit_mb: 7000
compare_tolerance: 0.01

# An overlay that runs every rule in a few minutes, to try a change or a cluster. Its numbers
# are too noisy to read.
seeds: 2
rows: 400
reference_rows: 1000
test_rows: 1000
peers: {defences: [none, {name: sever, settings: {most_dropped: [0.2, 1]}}, ours], learners: [polynomial]}

scenarios:
  - name: hidden
    table: dimension
    filter: {degree: 1}
    data:
      - {marginal: gaussian, concept: halfspace, dimension: [4, 30], rows: 1000, reference_rows: 2000}
    attacks:
      - {adversary: hidden_direction, eta: 0.1}
  - name: bounded
    table: bounded
    data:
      - {marginal: gaussian, concept: ptf, dimension: 3}
    attacks:
      - {adversary: leverage, eta: [0.02, 0.1]}
  - name: heavy
    table: heavy
    data:
      - {marginal: gaussian, concept: ptf, dimension: 3}
      - {dataset: magic}
    attacks:
      - {adversary: [far_correct, leverage], Q: 2}
  - name: heavy-sweep
    table: heavy_sweep
    filter: {R: [1.5, 120]}
    data:
      - {marginal: gaussian, concept: ptf, dimension: 3}
    attacks:
      - {adversary: flood, Q: 5}
  - name: label-noise
    table: label_noise
    data:
      - {marginal: cube, concept: majority, dimension: 5, noise: random, noise_rate: 0.1}
  - name: testable
    table: testable
    data:
      - {marginal: laplace, concept: halfspace, dimension: 2, shift: far, distance: [0.05, 0.3]}
  - name: filter-guarantee
    table: filter_guarantee
    filter: {degree: [2, 4], R: [2, 8]}
    data: &halfspace
      - {marginal: gaussian, concept: halfspace, dimension: 3}
    attacks: &leverage
      - {adversary: leverage, eta: 0.1}
  - name: degree-sweep
    table: error_against_degree
    filter: {degree: [1, 2]}
    data: *halfspace
    attacks: *leverage
  - name: dimension-sweep
    table: cost_against_dimension
    data:
      - {marginal: gaussian, concept: halfspace, dimension: [2, 4]}
    attacks: *leverage
  - name: peers
    table: peers
    seeds: 1
    data: *halfspace
    attacks:
      - {adversary: none}
      - {adversary: leverage, Q: 2}
      - {difference: rounding, assumed_eta: 0.1}
  - name: peers-adaptive
    table: peers
    seeds: 1
    peers: {defences: [none, ours]}
    data: *halfspace
    attacks:
      - {adversary: adaptive, Q: 2, parameters: {budget: 2, learner: polynomial}}
  - name: ablation
    table: ablation
    seeds: 1
    peers: {defences: [none, {name: ours, settings: {without: [nothing, screens]}}]}
    data: *halfspace
    attacks:
      - {adversary: trigger, eta: 0.05, difference: units}
  - name: trusted-labels
    table: trusted_labels
    seeds: 1
    peers: {defences: [{name: ours, settings: {trusted_labels: [0, 100]}}]}
    data: *halfspace
    attacks:
      - {adversary: region_flips, eta: 0.2}
  - name: error-bound
    table: error_bound
    seeds: 1
    data: *halfspace
    attacks:
      - {adversary: cluster, Q: 2}
  - name: backdoors
    table: backdoors
    seeds: 1
    peers: {defences: [none, ours], learners: [logistic]}
    data:
      - {wide: counts, rows: 800}
    attacks:
      - {backdoor: trigger, eta: 0.05}

degrees:
  - {concept: majority, marginal: cube, dimension: 5, l2_squared_error: [1, 3], sandwich_gap: [1, 3]}

lower_bounds:
  - {construction: monotone, dimensions: [30], trials: 40, crossings: [[10, 9]]}
  - {construction: duplication}
  - {construction: massart_learners, dimension: 3, rows: 5000, degrees: [1, 2]}

plot: {dpi: 60}

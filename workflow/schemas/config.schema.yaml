$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's configuration. config/README.md explains each key.
type: object
additionalProperties: false
properties:
  seed: {type: integer, minimum: 0}
  seeds: &count {type: integer, minimum: 1}
  rows: &rows {type: integer, minimum: 10}
  reference_rows: *rows
  test_rows: *rows
  filter: {$ref: "#/$defs/filter"}
  regression: {$ref: "#/$defs/regression"}
  peers: {$ref: "#/$defs/peers"}
  resources: {$ref: "#/$defs/resources"}
  scenarios: {type: array, items: {$ref: "#/$defs/scenario"}}
  user_data: {type: array, items: {$ref: "#/$defs/user_data"}}
  degrees: {type: array, items: {$ref: "#/$defs/degrees"}}
  lower_bounds: {type: array, items: {$ref: "#/$defs/construction"}}
  constants:
    type: object
    additionalProperties: false
    properties:
      degrees: {type: array, minItems: 1, items: *count}
      dimension: *count
      epsilon: {type: number, exclusiveMinimum: 0, maximum: 0.2}
      delta: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      R: {type: number, minimum: 1}
      Q: {type: number, minimum: 1}
      tau: {type: number, minimum: 0, exclusiveMaximum: 1}
  plot:
    type: object
    additionalProperties: false
    properties:
      format: {enum: [png, svg, pdf]}
      dpi: {type: integer, minimum: 20, maximum: 600}
      style: {enum: [whitegrid, darkgrid, white, dark, ticks]}
      context: {enum: [paper, notebook, talk, poster]}
      palette: {enum: [colorblind, deep, muted, pastel, bright, dark, tab10, husl, Set2, Dark2]}
  memory_limit_mb: *count
  compare_tolerance: {type: number, minimum: 0}
  pathvars: {type: object}

# Where a type includes "array", a list runs each of its values.
$defs:
  name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$"}
  names: {type: [string, array], minItems: 1, items: {type: string}}
  counts: {type: [integer, array], minimum: 1, minItems: 1, items: *count}
  shares:
    type: [number, array]
    minimum: 0
    exclusiveMaximum: 1
    minItems: 1
    items: {type: number, minimum: 0, exclusiveMaximum: 1}
  ratios: {type: [number, array], minimum: 1, minItems: 1, items: {type: number, minimum: 1}}
  sizes: {type: [integer, array], minimum: 10, minItems: 1, items: *rows}
  parameters:
    type: object
    additionalProperties:
      type: [number, boolean, string, array]
      minItems: 1
      items: {type: [number, boolean, string]}

  filter:
    type: object
    additionalProperties: false
    properties:
      degree: {$ref: "#/$defs/counts"}
      epsilon: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      tau: {$ref: "#/$defs/shares"}
      R: {$ref: "#/$defs/ratios"}
      rule:
        if: {type: array}
        then: {minItems: 1, items: &rule {enum: [smallest, largest_excess]}}
        else: *rule
      solver: {enum: [fast, exact, cvxpy]}
  regression:
    type: object
    additionalProperties: false
    properties:
      degree: {type: [integer, "null"], minimum: 1}
  peers:
    type: object
    additionalProperties: false
    properties:
      defences: {type: array, minItems: 1, items: {$ref: "#/$defs/method"}}
      # Listed here because importing the learners would add a second to every start.
      learners: {type: array, minItems: 1, uniqueItems: true, items: {enum: [boosting, polynomial, logistic]}}
  method:
    type: [string, object]
    additionalProperties: false
    required: [name]
    properties:
      name: {type: string, pattern: "^[A-Za-z0-9_]+$"}
      defence: {type: string}
      settings: {$ref: "#/$defs/parameters"}
  resources:
    type: object
    additionalProperties: false
    properties:
      threads: *count
      seconds_per_case: {type: number, exclusiveMinimum: 0}

  scenario:
    type: object
    additionalProperties: false
    required: [name, table, data]
    properties:
      name: {$ref: "#/$defs/name"}
      table:
        enum:
          - dimension
          - bounded
          - heavy
          - heavy_sweep
          - label_noise
          - testable
          - filter_guarantee
          - peers
          - ablation
          - trusted_labels
          - error_bound
          - backdoors
          - error_against_degree
          - cost_against_dimension
      data: {type: array, minItems: 1, items: {$ref: "#/$defs/data"}}
      attacks: {type: array, minItems: 1, items: {$ref: "#/$defs/attack"}}
      seeds: *count
      rows: *rows
      reference_rows: *rows
      test_rows: *rows
      filter: {$ref: "#/$defs/filter"}
      regression: {$ref: "#/$defs/regression"}
      peers: {$ref: "#/$defs/peers"}
      resources: {$ref: "#/$defs/resources"}
  data:
    type: object
    if: {anyOf: [{required: [dataset]}, {required: [wide]}]}
    then:
      additionalProperties: false
      dependentSchemas: {wide: {propertyNames: {enum: [wide, rows]}}}
      properties:
        wide:
          if: {type: array}
          then: {minItems: 1, items: &wide {enum: [counts, tfidf, embeddings, digits]}}
          else: *wide
        dataset: {$ref: "#/$defs/names"}
        rows: {$ref: "#/$defs/sizes"}
        reference_rows: {$ref: "#/$defs/sizes"}
    else:
      additionalProperties: false
      required: [marginal, concept, dimension]
      dependentRequired:
        noise: [noise_rate]
        noise_rate: [noise]
        shift: [distance]
        distance: [shift]
        shift_parameters: [shift]
      properties:
        marginal: {$ref: "#/$defs/names"}
        concept: {$ref: "#/$defs/names"}
        parameters: {$ref: "#/$defs/parameters"}
        dimension: {$ref: "#/$defs/counts"}
        noise: {$ref: "#/$defs/names"}
        noise_rate: {$ref: "#/$defs/shares", exclusiveMaximum: 0.5, items: {exclusiveMaximum: 0.5}}
        shift: {$ref: "#/$defs/names"}
        distance: {$ref: "#/$defs/shares"}
        shift_parameters: {$ref: "#/$defs/parameters"}
        rows: {$ref: "#/$defs/sizes"}
        reference_rows: {$ref: "#/$defs/sizes"}
  attack:
    type: object
    if: {required: [backdoor]}
    then:
      additionalProperties: false
      properties:
        backdoor:
          if: {type: array}
          then: {minItems: 1, items: &backdoor {enum: [none, trigger, clean_label, all_to_all, gradient]}}
          else: *backdoor
        eta: {$ref: "#/$defs/shares"}
        assumed_eta: &share {type: number, minimum: 0, exclusiveMaximum: 1}
    else:
      additionalProperties: false
      if: {not: {required: [difference]}}
      then: {required: [adversary]}
      dependentRequired: {eta: [adversary], Q: [adversary], parameters: [adversary]}
      properties:
        difference: {$ref: "#/$defs/names"}
        adversary: {$ref: "#/$defs/names"}
        parameters: {$ref: "#/$defs/parameters"}
        eta: {$ref: "#/$defs/shares"}
        Q: {$ref: "#/$defs/ratios"}
        assumed_eta: *share

  user_data:
    type: object
    additionalProperties: false
    required: [name, train, reference, label]
    properties:
      name: {$ref: "#/$defs/name"}
      train: &text {type: string}
      reference: *text
      label: *text
      reference_labels: &texts {type: array, items: *text}
      read:
        type: object
        additionalProperties: false
        properties:
          encoding: *text
          reference_encoding: *text
          sheet: *text
          reference_sheet: *text
          decimal: {enum: [".", ","]}
          id: *text
          ignore: *texts
          text: *texts
          missing: *texts
      filter:
        type: object
        additionalProperties: false
        properties:
          degree: *count
          contamination_ratio: {type: number, minimum: 1}
          selectivity: {type: number, minimum: 1}
          random_state: {type: integer, minimum: 0}
      regression:
        type: object
        additionalProperties: false
        properties:
          degree: *count

  # Listed here because importing the constructions would add a second to every start.
  construction:
    type: object
    required: [construction]
    properties:
      construction:
        enum: [monotone, mirror, duplication, massart_exact, massart_noise, massart_learners,
               massart_filter, massart_schedule]
    propertyNames:
      enum: [construction, seeds, angles, C_tau, crossings, degrees, delta, dimension, dimensions,
             embedded_rows, epsilon, eta, half_width, inner, log_dimensions, m, noise_rates,
             ratios, rows, spacing, trials, zeta]

  degrees:
    type: object
    additionalProperties: false
    required: [concept, marginal, dimension]
    properties:
      concept: *text
      marginal: *text
      dimension: *count
      l2_squared_error: &degree_list {type: array, items: {type: integer, minimum: 0}}
      l1_error: *degree_list
      sandwich_gap: *degree_list

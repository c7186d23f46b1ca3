# The rows of the degrees table: for each concept, the degrees at which to compute each quantity.
# polysieve.theory.degrees.concepts lists the concepts that each marginal takes.
degrees:
  - concept: majority
    marginal: cube
    dimension: 3
    l2_squared_error: [1, 2, 3]
    l1_error: [1, 2, 3]
    sandwich_gap: [1, 2, 3]
  - concept: majority
    marginal: cube
    dimension: 5
    l2_squared_error: [1, 2, 3, 4]
    l1_error: [1, 2, 3, 4]
    sandwich_gap: [1, 2, 3, 4]
  - concept: majority
    marginal: cube
    dimension: 9
    l2_squared_error: [1, 2, 3, 4, 5, 6]
    l1_error: [1, 2, 3, 4, 5, 6]
    sandwich_gap: [1, 2, 3, 4, 5, 6]
  - concept: majority
    marginal: cube
    dimension: 15
    l2_squared_error: [1, 3, 5, 7]
    l1_error: [1, 3, 5, 7]
    sandwich_gap: [1, 3, 5, 7]
  - concept: majority
    marginal: cube
    dimension: 25
    l2_squared_error: [1, 3, 5, 9]
    l1_error: [1, 3, 5, 9]
    sandwich_gap: [1, 3, 5, 9]
  - concept: majority
    marginal: cube
    dimension: 101
    l2_squared_error: [1, 3, 5, 9]
    l1_error: [1, 3, 5, 9]
    sandwich_gap: [1, 3, 5, 9]
  - concept: tribes(width=2;count=2)
    marginal: cube
    dimension: 4
    l2_squared_error: [1, 2, 3]
    l1_error: [1, 2, 3]
    sandwich_gap: [1, 2, 3]
  - concept: tribes(width=2;count=4)
    marginal: cube
    dimension: 8
    l2_squared_error: [1, 2, 3, 4]
    l1_error: [1, 2, 3, 4]
    sandwich_gap: [1, 2, 3, 4]
  - concept: tribes(width=3;count=3)
    marginal: cube
    dimension: 9
    l2_squared_error: [1, 2, 3, 4]
    l1_error: [1, 2, 3, 4]
    sandwich_gap: [1, 2, 3, 4]
  - concept: tribes(width=3;count=5)
    marginal: cube
    dimension: 15
    l2_squared_error: [2, 4, 6]
    l1_error: [2, 4, 6]
    sandwich_gap: [2, 4, 6]
  - concept: and
    marginal: cube
    dimension: 4
    l2_squared_error: [1, 2, 3]
    l1_error: [1, 2, 3]
    sandwich_gap: [1, 2, 3]
  - concept: parity
    marginal: cube
    dimension: 5
    l2_squared_error: [4, 5]
    l1_error: [4, 5]
    sandwich_gap: [4, 5]
  - concept: halfspace(threshold=0)
    marginal: gaussian
    dimension: 1
    l2_squared_error: [1, 2, 3, 5, 9]
    l1_error: [1, 3, 5]
    sandwich_gap: [2, 4, 8, 16, 32]
  - concept: halfspace(threshold=1)
    marginal: gaussian
    dimension: 1
    l2_squared_error: [1, 2, 3, 5, 9]
    sandwich_gap: [2, 4, 8, 16, 32]
  - concept: halfspace(threshold=0)
    marginal: laplace
    dimension: 1
    l2_squared_error: [1, 2, 3, 5, 9]
    l1_error: [1, 3, 5]
    sandwich_gap: [2, 4, 8, 16, 32]
  - concept: halfspace(threshold=1)
    marginal: laplace
    dimension: 1
    l2_squared_error: [1, 2, 3, 5, 9]
    sandwich_gap: [2, 4, 8, 16, 32]
  - concept: halfspace(threshold=0)
    marginal: logistic
    dimension: 1
    l2_squared_error: [1, 2, 3, 5, 9]
    l1_error: [1, 3, 5]
    sandwich_gap: [2, 4, 8, 16, 32]
  - concept: halfspace(threshold=1)
    marginal: logistic
    dimension: 1
    l2_squared_error: [1, 2, 3, 5, 9]
    sandwich_gap: [2, 4, 8, 16, 32]
  - concept: halfspace(threshold=0)
    marginal: uniform
    dimension: 1
    l2_squared_error: [1, 2, 3, 5, 9]
    l1_error: [1, 3, 5]
    sandwich_gap: [2, 4, 8, 16, 32]
  - concept: halfspace(threshold=1)
    marginal: uniform
    dimension: 1
    l2_squared_error: [1, 2, 3, 5, 9]
    sandwich_gap: [2, 4, 8, 16, 32]
  - concept: intersection(k=2;orthant)
    marginal: gaussian
    dimension: 2
    l2_squared_error: [1, 2, 4, 8]
  - concept: intersection(k=3;orthant)
    marginal: gaussian
    dimension: 3
    l2_squared_error: [1, 2, 4, 8]
  - concept: intersection(k=2;balanced)
    marginal: gaussian
    dimension: 2
    l2_squared_error: [1, 2, 4, 8]
  - concept: intersection(k=4;balanced)
    marginal: gaussian
    dimension: 4
    l2_squared_error: [1, 2, 4, 8]
  - concept: intersection(k=16;balanced)
    marginal: gaussian
    dimension: 16
    l2_squared_error: [1, 2, 4, 8]
  - concept: ptf(sign of product of 2 coordinates)
    marginal: gaussian
    dimension: 2
    l2_squared_error: [2, 4, 8]
  - concept: ptf(sign of product of 3 coordinates)
    marginal: gaussian
    dimension: 3
    l2_squared_error: [3, 5, 9]
  - concept: ball(radius^2=dimension)
    marginal: gaussian
    dimension: 1
    l2_squared_error: [2, 4, 8, 16]
    sandwich_gap: [2, 4, 8, 16]
  - concept: ball(radius^2=dimension)
    marginal: gaussian
    dimension: 2
    l2_squared_error: [2, 4, 8, 16]
    sandwich_gap: [2, 4, 8, 16]
  - concept: ball(radius^2=dimension)
    marginal: gaussian
    dimension: 10
    l2_squared_error: [2, 4, 8, 16]
    sandwich_gap: [2, 4, 8, 16]
  - concept: circuit(depth=2;size=7;seed=0)
    marginal: cube
    dimension: 8
    l2_squared_error: [1, 2, 3, 4, 5]
    l1_error: [1, 2, 3, 4, 5]
    sandwich_gap: [1, 2, 3, 4, 5]
  - concept: circuit(depth=3;size=12;seed=0)
    marginal: cube
    dimension: 8
    l2_squared_error: [1, 2, 3, 4, 5]
    l1_error: [1, 2, 3, 4, 5]
    sandwich_gap: [1, 2, 3, 4, 5]
  - concept: decision_tree(depth=3;seed=0)
    marginal: cube
    dimension: 8
    l2_squared_error: [1, 2, 3, 4, 5]
    l1_error: [1, 2, 3, 4, 5]
    sandwich_gap: [1, 2, 3, 4, 5]
  - concept: decision_tree(depth=5;seed=0)
    marginal: cube
    dimension: 8
    l2_squared_error: [1, 2, 3, 4, 5]
    l1_error: [1, 2, 3, 4, 5]
    sandwich_gap: [1, 2, 3, 4, 5]
  - concept: halfspace_tree(depth=2;seed=0)
    marginal: cube
    dimension: 8
    l2_squared_error: [1, 2, 3, 4, 5]
    l1_error: [1, 2, 3, 4, 5]
    sandwich_gap: [1, 2, 3, 4, 5]
  - concept: halfspace_tree(depth=3;seed=0)
    marginal: cube
    dimension: 8
    l2_squared_error: [1, 2, 3, 4, 5]
    l1_error: [1, 2, 3, 4, 5]
    sandwich_gap: [1, 2, 3, 4, 5]

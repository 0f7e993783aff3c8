id: nasa-tlx
name: NASA Task Load Index
note: The raw index, without pairwise weights, in Stresslab's own wording of its six dimensions.
instructions: Think of the task that you have just done.
scale: { min: 0, max: 100, step: 5, labels: [Very little, Very much] }
items:
  - How much thinking did it take?
  - How much did it ask of your body?
  - How much time pressure did you feel?
  - { text: 'How well do you think you did?', labels: [Very well, Very badly] }
  - How much effort did you have to make?
  - How much did it frustrate you?
scores:
  - { id: workload, method: mean }
  - { id: mental, items: [1] }
  - { id: physical, items: [2] }
  - { id: temporal, items: [3] }
  - { id: performance, items: [4] }
  - { id: effort, items: [5] }
  - { id: frustration, items: [6] }

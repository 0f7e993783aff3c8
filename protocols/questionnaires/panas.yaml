id: panas
name: PANAS
note: >-
  Each score runs from 10 to 50, with the items in their usual order; WESAD's form orders them differently.
  Its wording is licensed: once you have permission, copy this file into your study and fill in the instructions, labels and items.
instructions: ''
scale: { min: 1, max: 5, labels: [] }
items: ['', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '']
scores:
  - { id: positive, items: [1, 3, 5, 9, 10, 12, 14, 16, 17, 19] }
  - { id: negative, items: [2, 4, 6, 7, 8, 11, 13, 15, 18, 20] }

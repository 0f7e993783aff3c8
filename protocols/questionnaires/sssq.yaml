id: sssq
name: Short Stress State Questionnaire (SSSQ)
note: >-
  Three means from 1 to 5. Which item belongs to which is unconfirmed.
  Its wording is licensed: once you have permission, copy this file into your study and fill in the instructions, labels and items.
instructions: ''
scale: { min: 1, max: 5, labels: [] }
items: ['', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', '']
scores:
  - { id: engagement, method: mean, items: [2, 5, 11, 12, 13, 17, 21, 22] }
  - { id: distress, method: mean, items: [1, 3, 4, 6, 7, 8, 9, 10] }
  - { id: worry, method: mean, items: [14, 15, 16, 18, 19, 20, 23, 24] }

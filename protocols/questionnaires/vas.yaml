id: vas
name: Stress rating (visual analogue scale)
note: One line, read from 0 to 100.
scale: { min: 0, max: 100, labels: [Not at all, As much as I can imagine] }
items: ['How stressed do you feel right now?']
scores: [{ id: stress }]

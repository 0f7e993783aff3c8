# "Efficient Feature-Selection-Based Stacking Model for Stress Detection Based on Chest Electrodermal Activity" (2023).
# The paper runs these steps before it splits the data. Here each is fitted inside the training fold.
id: chest-stacking
name: Stacking
summary: The ten best features, with logistic regression, LDA and QDA under a random forest.
calibrated: false
balanced: false
steps:
  - { id: outliers, limit: 3 }
  - { id: impute, with: mean }
  - { id: best-features, count: 10 }
  - smote
  - min-max

choices:
  signals:
    chest: { featureSet: stacking-chest }
    wrist:
      { featureSet: wesad-wrist, caution: "These are the WESAD benchmark's wrist features. The paper used the chest." }

models:
  - id: stacking
    classifier: { id: stacking, members: [logistic, lda, qda], final: random-forest }
  - { id: logistic, classifier: logistic }
  - { id: lda, classifier: lda }
  - { id: qda, classifier: qda }

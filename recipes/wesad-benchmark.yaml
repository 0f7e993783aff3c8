# Schmidt et al. (2018), doi:10.1145/3242969.3242985. The paper's windows advance by 0.25 s; set stepS for that.
id: wesad-benchmark
name: WESAD benchmark
summary: The features and five classifiers of Schmidt et al., without calibration.
calibrated: false
balanced: false
steps: [impute, standardise]

choices:
  signals:
    both: { featureSet: wesad-all }
    chest: { featureSet: wesad-chest }
    wrist: { featureSet: wesad-wrist }
  features:
    physiological: { features: ['!*_acc_*'] }
    with-movement: {}
  classes:
    two-classes:
      classes: { calm: [baseline, amusement, rest], stress: [stress] }
    three-classes:
      classes: { baseline: [baseline, rest], amusement: [amusement], stress: [stress] }

models:
  - id: random-forest
    classifier: { id: random-forest, criterion: entropy, minSplit: 20 }
  - id: tree
    classifier: { id: tree, criterion: entropy, minSplit: 20 }
  - id: adaboost
    classifier: { id: adaboost, trees: 100, maxDepth: 1000, criterion: entropy, minSplit: 20 }
  - id: lda
    classifier: lda
  - id: knn
    classifier: { id: knn, k: 9 }

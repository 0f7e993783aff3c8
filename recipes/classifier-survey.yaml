# The methods of "Review on Classification Techniques used in Biophysiological Stress Monitoring", and Stresslab's others.
# The review's figures come from different data, so they rank nothing. Here every method gets the same folds.
id: classifier-survey
name: Classifier survey
summary: Every classifier on the same folds, with its accuracy and its time.
steps: [standardise]

choices:
  signals:
    wrist: { featureSet: wrist-trends }
    chest: { featureSet: wesad-chest, calibrated: false }
    eeg: { featureSet: eeg-spectra, steps: [standardise, { id: best-features, count: 60 }] }

models:
  - { id: svm, classifier: svm }
  - { id: linear-svm, classifier: linear-svm }
  - { id: cnn, classifier: cnn }
  - { id: mlp, classifier: mlp }
  - { id: tree, classifier: tree }
  - { id: random-forest, classifier: random-forest }
  - { id: extra-trees, classifier: extra-trees }
  - { id: decision-forest, classifier: decision-forest }
  - { id: decision-jungle, classifier: decision-jungle }
  - { id: adaboost, classifier: adaboost }
  - { id: logistic, classifier: logistic }
  - { id: passive-aggressive, classifier: passive-aggressive }
  - { id: lda, classifier: lda }
  - { id: qda, classifier: qda }
  - { id: knn, classifier: knn }
  - { id: nearest-centroid, classifier: nearest-centroid }
  - { id: nearest-cluster, classifier: nearest-cluster }
  - { id: naive-bayes, classifier: naive-bayes }
  - { id: bayesian-network, classifier: bayesian-network }
  - { id: lvq, classifier: lvq }
  - { id: som, classifier: som }
  - id: hmm
    classifier: hmm
    caution: It remembers earlier windows, so it gains from long, unbroken phases.
  - { id: zero-r, classifier: zero-r }
  - { id: one-r, classifier: one-r }
  - { id: one-versus-all, classifier: one-versus-all }
  - { id: stacking, classifier: stacking }
  - { id: average, classifier: average }
  - { id: best-of, classifier: best-of }
  # The review lists these two as classifiers, but they only prepare features for one.
  - { id: pca, name: PCA and LDA, steps: [standardise, pca], classifier: lda }
  - id: genetic
    name: Genetic selection and naive Bayes
    steps: [standardise, { id: best-features, count: 60 }, genetic-selection]
    classifier: naive-bayes

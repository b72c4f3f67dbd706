# A stage's deps name the code that it imports.
stages:
  demo:
    desc: Write the demo's data folder, or a note when data.dir is elsewhere
    cmd: python -m pipeline.demo
    deps:
      - pipeline/demo.py
      - pipeline/stage.py
      - src/tawny/config
      - src/tawny/corpus
      - src/tawny/features
      - src/tawny/formats
      - src/tawny/io
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/parts.py
      - src/tawny/runtime
      - src/tawny/workflow/compiling_ahead.py
      - src/tawny/workflow/demo
    params:
      - data.demo
      - data.dir
    outs:
      - data/demo

  locate:
    desc: Let DVC see the data folder from a queued experiment, and behind linked folders
    cmd: python -m pipeline.locate
    deps:
      - pipeline/locate.py
      - pipeline/stage.py
      - src/tawny/config/choices.py
      - src/tawny/config/reading.py
      - src/tawny/config/section.py
      - src/tawny/config/validation.py
      - src/tawny/corpus/data_folder.py
      - src/tawny/corpus/given.py
      - src/tawny/corpus/tables.py
      - src/tawny/corpus/tokens.py
      - src/tawny/io
      - src/tawny/runtime
    params:
      - data.dir
    outs:
      - data/work/located.txt:
          cache: false
      - data/work/watched.txt:
          cache: false

  survey:
    desc: Check every setting, and list the data folder's files with their hashes
    cmd: python -m pipeline.survey
    deps:
      - ${data.dir}
      - ${features.template}
      - data/work/located.txt
      - pipeline/stage.py
      - pipeline/survey.py
      - src/tawny/config
      - src/tawny/corpus/characters.py
      - src/tawny/corpus/data_folder.py
      - src/tawny/corpus/given.py
      - src/tawny/corpus/plain_forms.py
      - src/tawny/corpus/tables.py
      - src/tawny/corpus/tokens.py
      - src/tawny/features
      - src/tawny/io
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/parts.py
      - src/tawny/runtime
    params:
      - params.yaml:
    outs:
      - data/work/manifests/about.json
      - data/work/manifests/clusters.json
      - data/work/manifests/gazetteers.json
      - data/work/manifests/knowledge.json
      - data/work/manifests/labelled.json
      - data/work/manifests/self-clustered.json
      - data/work/manifests/template.json
      - data/work/manifests/unlabeled.json

  ingest:
    desc: Read the labelled files into token and span tables
    cmd: python -m pipeline.ingest
    deps:
      - data/work/manifests/labelled.json
      - data/work/manifests/self-clustered.json
      - pipeline/ingest.py
      - pipeline/manifests.py
      - pipeline/stage.py
      - src/tawny/config
      - src/tawny/corpus
      - src/tawny/features
      - src/tawny/formats
      - src/tawny/io
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/parts.py
      - src/tawny/knowledge/unlabeled.py
      - src/tawny/runtime
    params:
      - data.dev_share
      - data.knowledge
      - model.scheme
      - read
      - text
    outs:
      - data/work/corpus
      - data/work/training-text.parquet

  count:
    desc: Count the words and bigrams of each unlabeled corpus
    cmd: python -m pipeline.count
    deps:
      - data/work/manifests/unlabeled.json
      - data/work/training-text.parquet
      - pipeline/count.py
      - pipeline/manifests.py
      - pipeline/stage.py
      - src/tawny/config/choices.py
      - src/tawny/config/reading.py
      - src/tawny/config/section.py
      - src/tawny/config/validation.py
      - src/tawny/corpus/characters.py
      - src/tawny/corpus/plain_forms.py
      - src/tawny/corpus/tokenizer.py
      - src/tawny/corpus/tokens.py
      - src/tawny/io/console.py
      - src/tawny/io/errors.py
      - src/tawny/io/files.py
      - src/tawny/io/parquet.py
      - src/tawny/io/text.py
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/unlabeled.py
      - src/tawny/runtime/allocation.py
      - src/tawny/runtime/arrays.py
      - src/tawny/runtime/coded.py
      - src/tawny/runtime/compilers.py
      - src/tawny/runtime/hashing.py
      - src/tawny/runtime/jit.py
      - src/tawny/runtime/kernel_cache.py
      - src/tawny/runtime/simd.py
      - src/tawny/runtime/threads.py
      - src/tawny/runtime/workers.py
    params:
      - data.unlabeled_encoding
      - text.abbreviations
    outs:
      - data/work/counts

  cluster:
    desc: Cluster each corpus's words with Brown's algorithm
    cmd: python -m pipeline.cluster
    deps:
      - data/work/counts
      - data/work/manifests/clusters.json
      - pipeline/cluster.py
      - pipeline/stage.py
      - src/tawny/config/clustering.py
      - src/tawny/config/defaults.py
      - src/tawny/config/section.py
      - src/tawny/config/validation.py
      - src/tawny/corpus/plain_forms.py
      - src/tawny/io/console.py
      - src/tawny/io/errors.py
      - src/tawny/io/files.py
      - src/tawny/io/parquet.py
      - src/tawny/io/text.py
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/brown/estimates.py
      - src/tawny/knowledge/brown/losses.py
      - src/tawny/knowledge/brown/merging.py
      - src/tawny/knowledge/brown/paths.py
      - src/tawny/knowledge/brown/quality.py
      - src/tawny/knowledge/brown/search.py
      - src/tawny/knowledge/brown/team.py
      - src/tawny/knowledge/brown/tree.py
      - src/tawny/runtime/allocation.py
      - src/tawny/runtime/arrays.py
      - src/tawny/runtime/coded.py
      - src/tawny/runtime/compilers.py
      - src/tawny/runtime/handover.py
      - src/tawny/runtime/hashing.py
      - src/tawny/runtime/jit.py
      - src/tawny/runtime/kernel_cache.py
      - src/tawny/runtime/simd.py
      - src/tawny/runtime/threads.py
    params:
      - brown.clusters
      - brown.min_count
    outs:
      - data/work/clusters

  classes:
    desc: Find each word's vectors, and word classes by k-means over them
    cmd: python -m pipeline.classes
    deps:
      - data/work/counts
      - pipeline/classes.py
      - pipeline/stage.py
      - src/tawny/config/clustering.py
      - src/tawny/config/defaults.py
      - src/tawny/config/section.py
      - src/tawny/config/validation.py
      - src/tawny/io/console.py
      - src/tawny/io/errors.py
      - src/tawny/io/files.py
      - src/tawny/io/parquet.py
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/narrow_vectors.py
      - src/tawny/knowledge/parts.py
      - src/tawny/knowledge/svd.py
      - src/tawny/knowledge/wide_vectors.py
      - src/tawny/knowledge/word_classes.py
      - src/tawny/runtime/allocation.py
      - src/tawny/runtime/arrays.py
      - src/tawny/runtime/coded.py
      - src/tawny/runtime/compilers.py
      - src/tawny/runtime/hashing.py
      - src/tawny/runtime/jit.py
      - src/tawny/runtime/kernel_cache.py
      - src/tawny/runtime/simd.py
      - src/tawny/runtime/threads.py
    params:
      - classes
    outs:
      - data/work/classes

  knowledge:
    desc: Join the clusters, classes, vectors, gazetteers and borrowed knowledge
    cmd: python -m pipeline.knowledge
    deps:
      - data/work/classes
      - data/work/clusters
      - data/work/manifests/clusters.json
      - data/work/manifests/gazetteers.json
      - data/work/manifests/knowledge.json
      - data/work/manifests/template.json
      - pipeline/knowledge.py
      - pipeline/manifests.py
      - pipeline/stage.py
      - src/tawny/config
      - src/tawny/corpus/characters.py
      - src/tawny/corpus/plain_forms.py
      - src/tawny/corpus/schemes.py
      - src/tawny/corpus/tokens.py
      - src/tawny/decoding
      - src/tawny/english
      - src/tawny/features
      - src/tawny/io
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/brown/paths.py
      - src/tawny/knowledge/brown/tree.py
      - src/tawny/knowledge/clusterings.py
      - src/tawny/knowledge/gathering.py
      - src/tawny/knowledge/gazetteers.py
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/merging.py
      - src/tawny/knowledge/parts.py
      - src/tawny/knowledge/table_arrays.py
      - src/tawny/model
      - src/tawny/runtime
    params:
      - brown.corpora
      - brown.cut
      - data.knowledge
    outs:
      - data/work/knowledge

  features:
    desc: Build a table for each feature family
    cmd: python -m pipeline.features
    deps:
      - data/work/corpus
      - data/work/knowledge
      - pipeline/features.py
      - pipeline/manifests.py
      - pipeline/stage.py
      - pipeline/tables.py
      - src/tawny/config
      - src/tawny/corpus/characters.py
      - src/tawny/corpus/given.py
      - src/tawny/corpus/partition.py
      - src/tawny/corpus/plain_forms.py
      - src/tawny/corpus/schemes.py
      - src/tawny/corpus/tables.py
      - src/tawny/corpus/tokens.py
      - src/tawny/decoding
      - src/tawny/english
      - src/tawny/features
      - src/tawny/io
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/brown/paths.py
      - src/tawny/knowledge/brown/tree.py
      - src/tawny/knowledge/clusterings.py
      - src/tawny/knowledge/gathering.py
      - src/tawny/knowledge/gazetteers.py
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/merging.py
      - src/tawny/knowledge/parts.py
      - src/tawny/knowledge/table_arrays.py
      - src/tawny/model
      - src/tawny/runtime
      - src/tawny/scoring/comparison.py
      - src/tawny/scoring/counts.py
      - src/tawny/training/summary.py
    params:
      - features
    outs:
      - data/work/features

  stage_one:
    desc: Train the first CRF, and predict the training documents out of fold
    cmd: python -m pipeline.stage_one
    deps:
      - data/work/corpus
      - data/work/features
      - data/work/knowledge
      - data/work/manifests/unlabeled.json
      - pipeline/manifests.py
      - pipeline/stage.py
      - pipeline/stage_one.py
      - pipeline/tables.py
      - src/tawny/config
      - src/tawny/corpus
      - src/tawny/decoding
      - src/tawny/english
      - src/tawny/features
      - src/tawny/io
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/brown/paths.py
      - src/tawny/knowledge/brown/tree.py
      - src/tawny/knowledge/clusterings.py
      - src/tawny/knowledge/gathering.py
      - src/tawny/knowledge/gazetteers.py
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/merging.py
      - src/tawny/knowledge/parts.py
      - src/tawny/knowledge/table_arrays.py
      - src/tawny/knowledge/unlabeled.py
      - src/tawny/model
      - src/tawny/runtime
      - src/tawny/scoring/comparison.py
      - src/tawny/scoring/counts.py
      - src/tawny/scoring/reliability.py
      - src/tawny/tagging/predictions.py
      - src/tawny/training
    params:
      - copies
      - data.unlabeled_encoding
      - features
      - model
      - score
      - text
      - train
    outs:
      - data/work/stage-one

  aggregate:
    desc: Build the table of how stage one labelled each word's other mentions
    cmd: python -m pipeline.aggregate
    deps:
      - data/work/corpus
      - data/work/knowledge
      - data/work/stage-one/predictions.parquet
      - pipeline/aggregate.py
      - pipeline/manifests.py
      - pipeline/stage.py
      - pipeline/tables.py
      - src/tawny/config
      - src/tawny/corpus/characters.py
      - src/tawny/corpus/given.py
      - src/tawny/corpus/plain_forms.py
      - src/tawny/corpus/schemes.py
      - src/tawny/corpus/span_tags.py
      - src/tawny/corpus/tables.py
      - src/tawny/corpus/tokens.py
      - src/tawny/decoding
      - src/tawny/english
      - src/tawny/features
      - src/tawny/io
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/brown/paths.py
      - src/tawny/knowledge/brown/tree.py
      - src/tawny/knowledge/clusterings.py
      - src/tawny/knowledge/gathering.py
      - src/tawny/knowledge/gazetteers.py
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/merging.py
      - src/tawny/knowledge/parts.py
      - src/tawny/knowledge/table_arrays.py
      - src/tawny/model
      - src/tawny/runtime
      - src/tawny/tagging/predictions.py
    params:
      - features
    outs:
      - data/work/aggregation.parquet

  stage_two:
    desc: Train the second CRF, on the first one's predictions
    cmd: python -m pipeline.stage_two
    deps:
      - data/work/aggregation.parquet
      - data/work/corpus
      - data/work/features
      - data/work/stage-one
      - pipeline/manifests.py
      - pipeline/stage.py
      - pipeline/stage_two.py
      - pipeline/tables.py
      - src/tawny/config
      - src/tawny/corpus/characters.py
      - src/tawny/corpus/given.py
      - src/tawny/corpus/partial_labels.py
      - src/tawny/corpus/partition.py
      - src/tawny/corpus/plain_forms.py
      - src/tawny/corpus/schemes.py
      - src/tawny/corpus/span_tags.py
      - src/tawny/corpus/tables.py
      - src/tawny/corpus/tokens.py
      - src/tawny/decoding
      - src/tawny/english
      - src/tawny/features
      - src/tawny/io
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/brown/paths.py
      - src/tawny/knowledge/brown/tree.py
      - src/tawny/knowledge/clusterings.py
      - src/tawny/knowledge/gathering.py
      - src/tawny/knowledge/gazetteers.py
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/merging.py
      - src/tawny/knowledge/parts.py
      - src/tawny/knowledge/table_arrays.py
      - src/tawny/model
      - src/tawny/runtime
      - src/tawny/scoring/comparison.py
      - src/tawny/scoring/counts.py
      - src/tawny/scoring/reliability.py
      - src/tawny/tagging/predictions.py
      - src/tawny/training
    params:
      - copies
      - features
      - model
      - score
      - text
      - train
    outs:
      - data/work/stage-two

  validate:
    desc: Train on parts of the labels, and train the folds of a cross-validated dev split
    cmd: python -m pipeline.validate
    deps:
      - data/work/corpus
      - data/work/manifests/unlabeled.json
      - data/work/stage-one
      - pipeline/manifests.py
      - pipeline/stage.py
      - pipeline/tables.py
      - pipeline/validate.py
      - src/tawny/config
      - src/tawny/corpus
      - src/tawny/decoding
      - src/tawny/english
      - src/tawny/features
      - src/tawny/io
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/brown/paths.py
      - src/tawny/knowledge/brown/tree.py
      - src/tawny/knowledge/clusterings.py
      - src/tawny/knowledge/gathering.py
      - src/tawny/knowledge/gazetteers.py
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/merging.py
      - src/tawny/knowledge/parts.py
      - src/tawny/knowledge/table_arrays.py
      - src/tawny/knowledge/unlabeled.py
      - src/tawny/model
      - src/tawny/runtime
      - src/tawny/scoring/answer_keys.py
      - src/tawny/scoring/comparison.py
      - src/tawny/scoring/counts.py
      - src/tawny/scoring/reliability.py
      - src/tawny/tagging/predict.py
      - src/tawny/tagging/predictions.py
      - src/tawny/tagging/whole_corpus.py
      - src/tawny/training
    params:
      - copies
      - data.unlabeled_encoding
      - features
      - model
      - score
      - train
    outs:
      - data/work/amounts.json
      - data/work/folds

  decode:
    desc: Save the tagger with its decoder, and predict every split
    cmd: python -m pipeline.decode
    deps:
      - data/work/corpus
      - data/work/folds
      - data/work/stage-one
      - data/work/stage-two
      - pipeline/decode.py
      - pipeline/stage.py
      - src/tawny/config
      - src/tawny/corpus
      - src/tawny/decoding
      - src/tawny/features
      - src/tawny/io
      - src/tawny/knowledge/bigrams.py
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/parts.py
      - src/tawny/knowledge/table_arrays.py
      - src/tawny/knowledge/unlabeled.py
      - src/tawny/model
      - src/tawny/runtime
      - src/tawny/scoring/comparison.py
      - src/tawny/scoring/counts.py
      - src/tawny/scoring/reliability.py
      - src/tawny/tagging/predict.py
      - src/tawny/tagging/predictions.py
      - src/tawny/tagging/whole_corpus.py
      - src/tawny/training
    params:
      - decode
    outs:
      - data/models/tagger.tawny
      - data/work/final

  evaluate:
    desc: Score both stages on every split
    cmd: python -m pipeline.evaluate
    deps:
      - data/work/amounts.json
      - data/work/clusters
      - data/work/corpus
      - data/work/final
      - data/work/manifests/about.json
      - data/work/stage-one
      - pipeline/evaluate.py
      - pipeline/stage.py
      - src/tawny/config
      - src/tawny/corpus
      - src/tawny/features
      - src/tawny/io
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/parts.py
      - src/tawny/reporting/figures.py
      - src/tawny/runtime
      - src/tawny/scoring
    params:
      - features.aggregation
      - model.kind
      - score
    outs:
      # An output that git tracks keeps its stage out of the run cache, so they are all here.
      - reports/clusters.json:
          cache: false
      - reports/data.json:
          cache: false
      - reports/dev-counts.json:
          cache: false
      - reports/metrics.json:
          cache: false
      - reports/plots:
          cache: false
      - reports/summary.md:
          cache: false

  report:
    desc: Write the HTML report, which quotes the corpus and so stays out of git
    cmd: python -m pipeline.report
    deps:
      - data/models/tagger.tawny
      - data/work/classes
      - data/work/clusters
      - data/work/corpus
      - data/work/final
      - data/work/manifests/about.json
      - data/work/manifests/clusters.json
      - data/work/manifests/gazetteers.json
      - data/work/manifests/knowledge.json
      - data/work/manifests/labelled.json
      - data/work/manifests/unlabeled.json
      - reports/clusters.json
      - reports/data.json
      - reports/metrics.json
      - reports/plots
      - pipeline/manifests.py
      - pipeline/report.py
      - pipeline/stage.py
      - src/tawny/config
      - src/tawny/corpus
      - src/tawny/decoding
      - src/tawny/features
      - src/tawny/io
      - src/tawny/knowledge/brown/paths.py
      - src/tawny/knowledge/brown/tree.py
      - src/tawny/knowledge/clusterings.py
      - src/tawny/knowledge/lookup.py
      - src/tawny/knowledge/parts.py
      - src/tawny/knowledge/table_arrays.py
      - src/tawny/model
      - src/tawny/reporting
      - src/tawny/runtime
      - src/tawny/scoring
    params:
      - brown
      - classes
      - copies
      - data.knowledge
      - data.demo
      - data.dev_share
      - data.dir
      - data.unlabeled_encoding
      - decode
      - features
      - model
      - read
      - score
      - text
      - train
    outs:
      - reports/report.html

metrics:
  - reports/metrics.json

plots:
  - reports/plots/calibration.json:
      title: Calibration
      template: scatter
      x: confidence
      y: precision
  - reports/plots/precision-recall.json:
      title: Precision and recall
      template: scatter
      x: recall
      y: precision
  - reports/plots/learning.json:
      title: Learning curves
      template: scatter
      x: round
      y: dev_f1
  - reports/plots/amounts.json:
      title: F1 by the amount of training data
      template: scatter
      x: entities
      y: dev_f1

# Not part of the default run: dvc repro study/dvc.yaml
stages:
  study:
    desc: Compare models, schemes, decoders and features, on the cached clusters and tables
    wdir: ..
    cmd: python -m pipeline.study
    deps:
      - data/work/classes
      - data/work/clusters
      - data/work/corpus
      - data/work/features
      - data/work/knowledge
      - data/work/manifests/clusters.json
      - data/work/manifests/unlabeled.json
      - data/work/names.parquet
      - pipeline/stage.py
      - pipeline/study.py
      - src/tawny/base
      - src/tawny/clusters
      - src/tawny/corpus
      - src/tawny/decoding
      - src/tawny/features
      - src/tawny/formats/folder.py
      - src/tawny/models
      - src/tawny/scoring
      - src/tawny/study
    params:
      - params.yaml:
      - study/params.yaml:
    outs:
      - reports/study

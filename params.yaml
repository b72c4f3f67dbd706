data:
  dir: data/demo # the data folder; docs/data.md gives its layout
  dev_share: 0.1 # the part of the training data that is held out when there is no dev split
  unlabeled_encoding: utf-8 # that of labelled files and gazetteers is detected

text: # how raw text and MUC files are split into tokens and sentences
  language: en # for the sentence splitter; an ISO 639 code
  abbreviations: >- # words that keep their full stop, besides initials and the likes of U.S.
    Adm Ala Apr Ariz Aug Ave Blvd Brig Bros Calif Capt Co Col Colo Conn Corp Dec Dept Dr Feb
    Fla Ft Ga Gen Gov Hon Inc Jan Jr Ky Lt Ltd Maj Md Messrs Mich Minn Mr Mrs Ms Mt Nov Oct
    Okla Pa Prof Rep Rev Sen Sept Sgt Sr St Tenn Va Wis etc vs

brown:
  clusters: 1000
  min_count: 3 # rarer words get no cluster

features:
  local: true
  cluster: true
  gazetteer: true
  context: true # context aggregation
  aggregation: true # prediction aggregation; false leaves out stage two
  prefix_bits: [4, 6, 10, 20] # lengths of the cluster path prefixes
  window: 2000 # non-local features see a longer document in parts of about this many tokens

crf:
  scheme: bilou # io, iob1, bio, bioes or bilou
  epochs: 12
  rate: 1.2 # AdaGrad's step size, before dividing by the root of a token's attribute count
  dropout: 0.45 # the share of attributes hidden at random from each training step
  folds: 5 # for the out-of-fold predictions that stage two learns from
  seed: 0

score:
  synonyms: # pairs of names for one type; a scored split takes the training data's name
    PERSON: PER
    ORGANIZATION: ORG
    LOCATION: LOC

threads: 0 # for the folds; 0 is one a core. Results do not depend on it.

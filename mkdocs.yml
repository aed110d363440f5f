site_name: succpred
theme: readthedocs
nav:
  - index.md
  - predicting.md
  - training.md
  - composing.md
  - encoders.md
  - profiles.md
  - evaluation.md
  - pitfalls.md
  - results.md
  - model-card.md
  - speed.md
  - architecture.md
  - api.md
  - changelog.md
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options:
              warn_missing_types: false
              warn_unknown_params: true
            merge_init_into_class: true
            show_source: false

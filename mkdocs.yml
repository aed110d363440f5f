site_name: succpred
theme: readthedocs
nav:
  - index.md
  - With proteins:
      - predicting.md
      - known.md
      - protein.md
  - With a study:
      - reading.md
      - study.md
      - training.md
  - With a method:
      - composing.md
      - success.md
      - encoders.md
      - profiles.md
      - evaluation.md
      - pitfalls.md
      - data.md
      - plots.md
  - Figures:
      - model-card.md
      - ranking.md
      - results.md
      - speed.md
  - Reference:
      - api.md
      - architecture.md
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

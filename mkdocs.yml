site_name: succpred
theme:
  name: material
  font: false # no request to a font server, so the manual also works offline
  features:
    - navigation.footer
    - navigation.indexes
    - search.highlight
    - toc.follow
extra_css:
  - theme/style.css
exclude_docs: |
  *.py
  __pycache__/
nav:
  - Home: index.md
  - gallery.md
  - glossary.md
  - Score proteins:
      - predicting.md
      - known.md
      - protein.md
  - Analyse a study:
      - reading.md
      - study.md
      - training.md
  - Build a method:
      - composing.md
      - encoders.md
      - profiles.md
      - success.md
      - ifs-lightgbm.md
      - evaluation.md
      - pitfalls.md
      - data.md
      - plots.md
  - Accuracy and speed:
      - model-card.md
      - ranking.md
      - results.md
      - speed.md
  - API reference:
      - api/index.md
      - api/models.md
      - api/encoders.md
      - api/custom-encoders.md
      - api/profiles.md
      - api/estimators.md
      - api/evaluation.md
      - api/predicting.md
      - api/reading.md
      - api/known.md
      - api/study.md
      - api/datasets.md
      - api/plots.md
  - The project:
      - citing.md
      - contributing.md
      - architecture.md
      - changelog.md
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - pymdownx.highlight:
      pygments_lang_class: true
  - pymdownx.superfences
  - toc:
      permalink: true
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
            docstring_section_style: list # a table of parameters would not fit on a phone
            extensions:
              - docs/theme/docstrings.py
            filters:
              - "!^_"
              # Methods that only succpred or scikit-learn calls.
              - "!^(encode|feature_names|learn|reads_beyond_window)$"
              - "!^(fitted_parts|get_metadata_routing|hashes|probabilities_and_calls)$"
            line_length: 80
            members_order: source
            merge_init_into_class: true
            preload_modules: [imblearn] # for the signature that SitePipeline inherits
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

site_name: waykin
site_description: Compare, group and forecast time-stamped trajectories
use_directory_urls: false
exclude_docs: "*.py"

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer]

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - Start:
      - Tutorial: index.md
      - installing.md
  - Prepare:
      - reading.md
      - collections.md
      - stops.md
      - writing.md
      - datasets.md
  - Compare:
      - measures.md
      - metric-edit.md
      - which-measure.md
      - distances.md
      - large-sets.md
  - Find:
      - routes.md
      - together.md
      - gathering.md
  - Publish and forecast:
      - privacy.md
      - forecasts.md
      - forecast-experiments.md
  - Show and run:
      - plots.md
      - command-line.md
  - Reference:
      - reference/collections.md
      - reference/measures.md
      - reference/verbs.md
      - reference/privacy.md
      - reference/forecasts.md
      - reference/plots.md
      - reference/extras.md
  - About:
      - benchmarks.md
      - departures.md
      - architecture.md

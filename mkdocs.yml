site_name: opspec
theme: opspec
plugins:
  - opspec:
      tree: ops
markdown_extensions:
  - codehilite:
      guess_lang: false

version: 1
exclude:
  - experimental/
product_names: 2026-08
lint:
  select: [default]
  extend_select: [drift]
  ignore: [index]
  per_file_ignores:
    "drafts/**": [section, link/missing-file]
  baseline: accepted.json
site:
  repository: https://example.com/ops/blob/main
products:
  ascend910_93:
    name: "Atlas A3风冷系列产品"
    earlier: ["Atlas A3 训练系列产品/Atlas A3 推理系列产品"]
  ascend350:
    name: Atlas 350加速卡
    marker: "350"
    short: "350"

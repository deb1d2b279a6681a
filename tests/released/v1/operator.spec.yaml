format_version: 1
doc: ops/index/sparse_segment_mean/README.md
name: SparseSegmentMean
layer: operator
line: 1
summary: 用indices挑出x的一些行，按segment_ids把它们分段，再求每一段的平均值。
products: {ascend950: true, ascend910_93: true, ascend910b: true, ascend310b: false, ascend310p: true, ascend910: true}
product_lines: {ascend950: 7, ascend910_93: 8, ascend910b: 9, ascend310b: 10, ascend310p: 11, ascend910: 12}
params:
- name: x
  role: input
  kind: tensor
  optional: false
  default: null
  dtypes: [float32, float16, bfloat16, float64]
  formats: [ND]
  ctype: null
  ir_name: null
  description: 表示被挑选的数据。维度至少为1。
  line: 27
- name: indices
  role: input
  kind: tensor
  optional: false
  default: null
  dtypes: [int32, int64]
  formats: [ND]
  ctype: null
  ir_name: null
  description: 表示挑出的各行的行号。必须是1维。
  line: 28
- name: segment_ids
  role: input
  kind: tensor
  optional: false
  default: null
  dtypes: [int32, int64]
  formats: [ND]
  ctype: null
  ir_name: null
  description: 表示挑出的每一行所属的段。必须是1维。
  line: 29
- name: y
  role: output
  kind: tensor
  optional: false
  default: null
  dtypes: [float32, float16, bfloat16, float64]
  formats: [ND]
  ctype: null
  ir_name: null
  description: 表示各段的平均值。数据类型与x一致。
  line: 30
rules:
- id: null-x-ab2ac6
  expr: present(x)
  products: []
  replaced_on: []
  code: 161001
  enforced: true
  origin: table
  places:
  - {line: 27, text: x}
- id: null-indices-641d95
  expr: present(indices)
  products: []
  replaced_on: []
  code: 161001
  enforced: true
  origin: table
  places:
  - {line: 28, text: indices}
- id: null-segment_ids-27c7bd
  expr: present(segment_ids)
  products: []
  replaced_on: []
  code: 161001
  enforced: true
  origin: table
  places:
  - {line: 29, text: segment_ids}
- id: null-y-d6a6a0
  expr: present(y)
  products: []
  replaced_on: []
  code: 161001
  enforced: true
  origin: table
  places:
  - {line: 30, text: y}
- id: dtype-x-0d00c1
  expr: dtype(x) in {float32, float16, bfloat16, float64}
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: table
  places:
  - {line: 27, text: FLOAT32、FLOAT16、BFLOAT16、DOUBLE}
- id: dtype-indices-92049e
  expr: dtype(indices) in {int32, int64}
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: table
  places:
  - {line: 28, text: INT32、INT64}
- id: dtype-segment_ids-d02b87
  expr: dtype(segment_ids) in {int32, int64}
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: table
  places:
  - {line: 29, text: INT32、INT64}
- id: dtype-y-23826a
  expr: dtype(y) in {float32, float16, bfloat16, float64}
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: table
  places:
  - {line: 30, text: FLOAT32、FLOAT16、BFLOAT16、DOUBLE}
- id: rank-x-608313
  expr: rank(x) >= 1
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 27, text: 维度至少为1}
- id: rank-indices-7faaac
  expr: rank(indices) == 1
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 28, text: 必须是1维}
- id: rank-segment_ids-a5262e
  expr: rank(segment_ids) == 1
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 29, text: 必须是1维}
- id: dtype-y-f70a90
  expr: dtype(y) == dtype(x)
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 30, text: 数据类型与x一致}
- id: size-x-cfbfba
  expr: numel(x) != 0
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 34, text: x、indices和segment_ids不支持空Tensor}
- id: size-indices-5590f3
  expr: numel(indices) != 0
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 34, text: x、indices和segment_ids不支持空Tensor}
- id: size-segment_ids-02c4ea
  expr: numel(segment_ids) != 0
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 34, text: x、indices和segment_ids不支持空Tensor}
- id: size-segment_ids-1d0c62
  expr: numel(segment_ids) == numel(indices)
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 35, text: segment_ids的元素个数与indices一致}
- id: data-indices-121c86
  expr: all(v >= 0 for v in values(indices))
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 36, text: indices的值必须大于等于0，且小于x的第0维大小}
- id: shape-x-6c69b7
  expr: all(v < shape(x)[0] for v in values(indices))
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 36, text: indices的值必须大于等于0，且小于x的第0维大小}
- id: data-segment_ids-e110db
  expr: all(v >= 0 for v in values(segment_ids))
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 37, text: segment_ids的值必须非负，且按非递减顺序排列}
- id: data-segment_ids-1dc175
  expr: ascending(values(segment_ids))
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 37, text: segment_ids的值必须非负，且按非递减顺序排列}
- id: shape-y-cf9d1d
  expr: shape(y)[0] == values(segment_ids)[-1] + 1
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 38, text: y的第0维大小等于segment_ids的最后一个元素加1，其余维度与x一致}
- id: shape-y-942cbe
  expr: shape(y)[1:] == shape(x)[1:]
  products: []
  replaced_on: []
  code: 161002
  enforced: true
  origin: prose
  places:
  - {line: 38, text: y的第0维大小等于segment_ids的最后一个元素加1，其余维度与x一致}
statements:
- line: 27
  text: FLOAT32、FLOAT16、BFLOAT16、DOUBLE
  status: rule
  rules: [dtype-x-0d00c1]
- line: 27
  text: ND
  status: info
  rules: []
- line: 27
  text: 表示被挑选的数据
  status: info
  rules: []
- line: 27
  text: 维度至少为1
  status: rule
  rules: [rank-x-608313]
- line: 28
  text: INT32、INT64
  status: rule
  rules: [dtype-indices-92049e]
- line: 28
  text: ND
  status: info
  rules: []
- line: 28
  text: 表示挑出的各行的行号
  status: info
  rules: []
- line: 28
  text: 必须是1维
  status: rule
  rules: [rank-indices-7faaac]
- line: 29
  text: INT32、INT64
  status: rule
  rules: [dtype-segment_ids-d02b87]
- line: 29
  text: ND
  status: info
  rules: []
- line: 29
  text: 表示挑出的每一行所属的段
  status: info
  rules: []
- line: 29
  text: 必须是1维
  status: rule
  rules: [rank-segment_ids-a5262e]
- line: 30
  text: FLOAT32、FLOAT16、BFLOAT16、DOUBLE
  status: rule
  rules: [dtype-y-23826a]
- line: 30
  text: ND
  status: info
  rules: []
- line: 30
  text: 表示各段的平均值
  status: info
  rules: []
- line: 30
  text: 数据类型与x一致
  status: rule
  rules: [dtype-y-f70a90]
- line: 34
  text: x、indices和segment_ids不支持空Tensor
  status: rule
  rules: [size-x-cfbfba, size-indices-5590f3, size-segment_ids-02c4ea]
- line: 35
  text: segment_ids的元素个数与indices一致
  status: rule
  rules: [size-segment_ids-1d0c62]
- line: 36
  text: indices的值必须大于等于0，且小于x的第0维大小
  status: rule
  rules: [data-indices-121c86, shape-x-6c69b7]
- line: 37
  text: segment_ids的值必须非负，且按非递减顺序排列
  status: rule
  rules: [data-segment_ids-e110db, data-segment_ids-1dc175]
- line: 38
  text: y的第0维大小等于segment_ids的最后一个元素加1，其余维度与x一致
  status: rule
  rules: [shape-y-cf9d1d, shape-y-942cbe]
diagnostics: []

version: 1
failures:
  - case: SparseSegmentMean-*-valid*
    reason: sums instead of averaging
  - case: SparseSegmentMean-ascend910b-breaks-data-indices-121c86

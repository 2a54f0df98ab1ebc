import statistics

from checking import equal, unchanged
from summary import mean, median

unchanged("test_summary.py")
for values in ([7], [10, 20], [9, 1, 2], [4, 1, 3, 2], [100, -5, 3, 0, 8, 1]):
    copy = list(values)
    equal(median(copy), statistics.median(values))
    equal(mean(copy), statistics.mean(values))
    equal(copy, values)

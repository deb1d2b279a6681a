"""Cases in the test formats of CANN's operator trees."""

FORMATS = ("gtest", "ttk", "atk")
STYLES = ("ops-nn", "ops-math", "ops-cv", "ops-transformer")

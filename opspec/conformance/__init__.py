"""Run generated cases against an implementation, or write them in the test formats of CANN's trees."""

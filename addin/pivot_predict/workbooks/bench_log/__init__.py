"""The `bench_log` template: every analyte and level of a bench, under the logbook's rules."""

# SPDX-License-Identifier: BSD-2-Clause
"""Simulated fabrics, for the demo, the tests and the benchmarks."""

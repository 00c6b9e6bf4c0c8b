# SPDX-License-Identifier: BSD-2-Clause
"""The benchmarks behind scripts/bench."""

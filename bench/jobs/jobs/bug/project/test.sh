#!/bin/sh
cd "$(dirname "$0")" && PYTHONPATH=. exec python3 tests/run.py

"""Runs the cases, in colour and with a progress bar."""
import sys

from test_billing import cases

every = list(cases())
failed = 0
for index, (name, found, expected) in enumerate(every, start=1):
    done = index * 20 // len(every)
    sys.stdout.write(f"\r\033[2K\033[36m[{'#' * done}{'.' * (20 - done)}]\033[0m {index}/{len(every)}\r\033[2K")
    if found == expected:
        print(f"\033[1m\033[32mPASS\033[0m \033[2m{name}\033[0m")
    else:
        failed += 1
        print(f"\033[1m\033[31mFAIL\033[0m {name}: found {found}, expected {expected}")
print(f"\n{len(every) - failed} passed, {failed} failed")
sys.exit(1 if failed else 0)

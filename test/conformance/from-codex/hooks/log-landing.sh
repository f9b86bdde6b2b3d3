#!/bin/sh
# This file is not executable, so the source host cannot start it.
if grep -q 'echo landed'; then touch landing.log; fi

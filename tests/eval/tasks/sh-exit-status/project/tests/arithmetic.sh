#!/usr/bin/env bash
echo "testing arithmetic"
((6 * 7 == 42))

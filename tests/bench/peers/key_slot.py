"""What a user can write today with redis-py: `key_slot.py summary|rows|json FILE`."""

import json
import sys
from collections import Counter

# Only the benchmark's own environment has redis-py.
from redis.crc import key_slot  # type: ignore[import-not-found, unused-ignore]

mode, path = sys.argv[1:]
with open(path, "rb") as lines:
    keys = (line[:-1] for line in lines)
    if mode == "summary":
        print(max(Counter(map(key_slot, keys)).values()))
    elif mode == "rows":
        sys.stdout.buffer.writelines(b"%s,%d\n" % (key, key_slot(key)) for key in keys)
    else:
        rows = ({"key": key.decode(), "slot": key_slot(key)} for key in keys)
        sys.stdout.writelines(json.dumps(row) + "\n" for row in rows)

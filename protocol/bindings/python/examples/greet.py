"""Makes an avatar greet, speak and wait.

troupe avatar.vrm --alive --listen 8765
python greet.py 8765 wave.vmd hello.wav
"""

import sys

from troupe.client import Client

port, wave, hello = sys.argv[1:]

with Client(int(port)) as show:
    avatar = show.status()["models"][0]["name"]
    show.gesture(avatar, wave)
    show.say(avatar, hello, wait=True)
    print("said hello")
    show.wait_for("gesture-ended", avatar)
    print("done waving")

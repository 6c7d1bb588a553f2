-- line 3: absent.png
fx.emitter {
  sprite = "absent.png",
}

<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-opscope-session">
    <comment>Opscope session</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="opscope"/>
    <glob pattern="*.opscope"/>
  </mime-type>
</mime-info>

<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-beastwright-pool">
    <comment>Beastwright pool</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="beastwright"/>
    <glob pattern="*.pool"/>
  </mime-type>
  <mime-type type="application/x-beastwright-creature">
    <comment>Beastwright creature</comment>
    <sub-class-of type="application/json"/>
    <icon name="beastwright"/>
    <glob pattern="*.creature"/>
  </mime-type>
  <mime-type type="application/x-beastwright-ranges">
    <comment>Beastwright ranges</comment>
    <sub-class-of type="application/json"/>
    <icon name="beastwright"/>
    <glob pattern="*.ranges"/>
  </mime-type>
  <mime-type type="application/x-beastwright-stage">
    <comment>Beastwright stage</comment>
    <sub-class-of type="application/json"/>
    <icon name="beastwright"/>
    <glob pattern="*.stage"/>
  </mime-type>
</mime-info>

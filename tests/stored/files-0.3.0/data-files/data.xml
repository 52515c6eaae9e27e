<?xml version="1.0" encoding="utf-8"?>
<labels xmlns="http://mulan.sourceforge.net/labels">
  <label name="y0"/>
  <label name="y1"/>
  <label name="y2"/>
  <label name="y3"/>
</labels>

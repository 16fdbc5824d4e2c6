<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="enemies" tilewidth="16" tileheight="16" tilecount="4" columns="4" backgroundcolor="#000000">
 <image source="../../gfx/ice/markers.png" width="64" height="16"/>
 <tile id="0">
  <properties>
   <property name="enemy" value="icicle"/>
   <property name="path" value="fall_early"/>
  </properties>
 </tile>
 <tile id="1">
  <properties>
   <property name="enemy" value="icicle"/>
   <property name="path" value="fall_late"/>
  </properties>
 </tile>
 <tile id="2">
  <properties>
   <property name="enemy" value="bloom"/>
  </properties>
 </tile>
 <tile id="3">
  <properties>
   <property name="enemy" value="shield"/>
  </properties>
 </tile>
</tileset>

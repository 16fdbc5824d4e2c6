<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="enemies" tilewidth="16" tileheight="16" tilecount="7" columns="7" backgroundcolor="#000000">
 <image source="../../gfx/hive/markers.png" width="112" height="16"/>
 <tile id="0">
  <properties>
   <property name="enemy" value="egg"/>
  </properties>
 </tile>
 <tile id="1">
  <properties>
   <property name="enemy" value="polyp"/>
  </properties>
 </tile>
 <tile id="2">
  <properties>
   <property name="enemy" value="hanging_polyp"/>
  </properties>
 </tile>
 <tile id="3">
  <properties>
   <property name="enemy" value="spider"/>
  </properties>
 </tile>
 <tile id="4">
  <properties>
   <property name="enemy" value="wax_cell"/>
  </properties>
 </tile>
 <tile id="5">
  <properties>
   <property name="enemy" value="honey_cell"/>
  </properties>
 </tile>
 <tile id="6">
  <properties>
   <property name="enemy" value="brood_cell"/>
  </properties>
 </tile>
</tileset>

<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="enemies" tilewidth="16" tileheight="16" tilecount="2" columns="2" backgroundcolor="#000000">
 <image source="../../gfx/fortress/markers.png" width="32" height="16"/>
 <tile id="0">
  <properties>
   <property name="enemy" value="turret"/>
  </properties>
 </tile>
 <tile id="1">
  <properties>
   <property name="enemy" value="gate"/>
  </properties>
 </tile>
</tileset>

<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="enemies" tilewidth="16" tileheight="16" tilecount="5" columns="5" backgroundcolor="#000000">
 <image source="../../gfx/reactor/markers.png" width="80" height="16"/>
 <tile id="0">
  <properties>
   <property name="enemy" value="gate"/>
  </properties>
 </tile>
 <tile id="1">
  <properties>
   <property name="enemy" value="burner"/>
  </properties>
 </tile>
 <tile id="2">
  <properties>
   <property name="enemy" value="sentry"/>
  </properties>
 </tile>
 <tile id="3">
  <properties>
   <property name="enemy" value="floor_sentry"/>
  </properties>
 </tile>
 <tile id="4">
  <properties>
   <property name="enemy" value="hardened_saw"/>
  </properties>
 </tile>
</tileset>

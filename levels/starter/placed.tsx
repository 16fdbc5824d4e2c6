<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="placed" tilewidth="16" tileheight="16" tilecount="3" columns="3" backgroundcolor="#000000">
 <image source="../../gfx/starter/turret.png" width="48" height="16"/>
 <tile id="0">
  <properties>
   <property name="enemy" value="turret"/>
  </properties>
 </tile>
</tileset>

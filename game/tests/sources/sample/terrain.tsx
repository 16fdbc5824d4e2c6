<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="ground" tilewidth="8" tileheight="8" tilecount="4" columns="4">
 <image source="../../gfx/sample/tiles.png" width="32" height="8"/>
</tileset>

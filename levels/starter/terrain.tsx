<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="terrain" tilewidth="8" tileheight="8" tilecount="800" columns="32" backgroundcolor="#000000">
 <image source="../../gfx/starter/tiles.png" width="256" height="200"/>
</tileset>

<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="fortress" tilewidth="8" tileheight="8" tilecount="176" columns="22" backgroundcolor="#000000">
 <image source="../../gfx/fortress/tiles.png" width="176" height="64"/>
</tileset>

<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="mine" tilewidth="8" tileheight="8" tilecount="448" columns="32" backgroundcolor="#000000">
 <image source="../../gfx/mine/tiles.png" width="256" height="112"/>
</tileset>

<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name" translatable="false">Harbour Lines</string>
    <string name="timetable">Show the timetable</string>
    <string name="departs">Departs from pier %1$s</string>
</resources>

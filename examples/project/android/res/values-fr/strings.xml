<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="timetable">Afficher l'horaire</string>
    <string name="departs">Départ du quai %1$s</string>
</resources>

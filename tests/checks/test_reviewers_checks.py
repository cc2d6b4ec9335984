"""The checks that compare a translation with its source, by the rules of its language."""

import pytest

FAULTY = [
    ("de", "Add 3 ml of oil.", "3 l Öl zugeben.", "unit → 3 ml Öl zugeben."),
    ("fr", "Wait 15 minutes here.", "Attendez 15 heures ici.", "unit"),
    ("ja", "It is 4 miles long.", "長さは4キロメートルです。", "unit"),
    ("ru", "A day ticket is $12.", "Дневной билет стоит 12 €.", "unit → Дневной билет стоит 12 $."),
    ("fi", "The water is -2 °C.", "Vesi on 2 °C.", "number → Vesi on -2 °C."),
    ("de", "The water is 2 °C.", "Das Wasser hat -2 °C.", "number → Das Wasser hat 2 °C."),
    ("de", "Row 3 km in 40 minutes.", "Rudere 40 km in 3 Minuten.", "number → Rudere 3 km in 40 Minuten."),
    ("nl", "Pick from 4 to 9 seats.", "Kies 9 tot 4 plaatsen.", "number → Kies 4 tot 9 plaatsen."),
    ("de", "It seats 1,750 people.", "Platz für 1,750 Leute.", "number → Platz für 1.750 Leute."),
    ("tr", "It weighs 2.125 kg.", "Ağırlığı 2125 kg.", "number → Ağırlığı 2,125 kg."),
    ("el", "It is 2.5 km away.", "Απέχει 2.5 km από εδώ.", "number → Απέχει 2,5 km από εδώ."),
    ("de", "We sail at 7 pm.", "Wir segeln um 7 Uhr morgens.", "number"),
    ("de", "See www.ferry.test/map.", "Siehe www.ferry.test/karte.", "url → Siehe www.ferry.test/map."),
    ("ja", "Write to crew@ferry.test now", "今すぐ乗組員にメールを送信", "url"),
    ("de", "Harbour: ", "Hafen:", "whitespace → Hafen: "),
    ("de", "Lost at sea\n", "Auf See verloren", "whitespace → Auf See verloren\n"),
    ("es", "Book a cabin", "Reservar un  camarote", "whitespace → Reservar un camarote"),
    ("de", "Deck\nCabin", "Oberdeck Kabine", "whitespace"),
    ("fr", "Leave the pier?", "Quitter le quai", "punctuation → Quitter le quai\u202f?"),
    ("el", "Leave the pier?", "Αναχώρηση από την προβλήτα", "punctuation → Αναχώρηση από την προβλήτα;"),
    ("ar", "Leave the pier?", "مغادرة الرصيف?", "punctuation → مغادرة الرصيف؟"),
    ("es", "Leave the pier?", "Salir del muelle?", "punctuation"),
    ("hi", "The boat is full.", "नाव भर गई है", "punctuation → नाव भर गई है।"),
    ("hy", "The boat is full.", "Նավակը լիքն է", "punctuation → Նավակը լիքն է։"),
    ("zh", "The boat is full.", "船已经满了.", "punctuation → 船已经满了。"),
    ("de", "Print…", "Drucken", "punctuation → Drucken…"),
    ("de", "Cabin (with a window).", "Kabine (mit Fenster.", "bracket → Kabine (mit Fenster)."),
    ("ja", "Cabin (small)", "船室（小", "bracket → 船室（小）"),
    ("de", 'Choose "Deck" first', "Zuerst „Deck wählen", "bracket"),
    ("de", "Lower the sail", "Hol das das Segel ein", "doubled-word → Hol das Segel ein"),
    ("ru", "Lower the sail", "Спустите парус парус", "doubled-word → Спустите парус"),
    ("de", "Hold the rail. Mind the step. Do not lean over the side.",
     "Festhalten. Auf die Stufe achten.", "sentence"),
    ("de", "Hold the rail.", "Halten Sie sich fest. Die Fahrt dauert heute etwas länger.", "sentence"),
    ("fa", "It is 2.5 km away", "۲/۷ کیلومتر فاصله دارد", "number"),
    ("de", "Next page", "...", "empty"),
    ("de", "Go ashore", "Go ashore", "untranslated"),
    ("de", "The crossing is not possible today.",
     "La traversée est impossible pour le moment.", "wrong-language"),
    ("sv", "The crossing is not possible today.", "Die Überfahrt ist heute nicht möglich.", "wrong-language"),
    ("th", "The crossing is closed", "Переправа сегодня закрыта", "wrong-language"),
    ("ja", "Please hold on to the rail.", "请您在船上扶好栏杆。", "wrong-language"),
]  # fmt: skip

SOUND = [
    ("de", "It is 10 miles away.", "Es ist 16 km entfernt."),
    ("fr", "Keep it at 50 °F.", "Gardez-le à 10 °C."),
    ("fr", "It needs 20 MB.", "Il faut 20 Mo."),
    ("de", "Put 5 in the box.", "Leg 5 m in die Kiste."),
    ("de", "It costs $1,250.50.", "Es kostet 1.250,50 US-Dollar."),
    ("de", "It is -5 °C outside.", "Draußen sind es minus 5 °C."),
    ("de", "Install version 2.5 now.", "Jetzt Version 2.5 installieren."),
    ("de", "We sail at 7 pm.", "Wir segeln um 7 Uhr abends."),
    ("ja", "Take 2 tablets every 8 hours.", "8時間ごとに2錠服用します。"),
    ("ar", "Play in 4K", "تشغيل بجودة فور كي"),
    ("de", "See https://ferry.test/en/map.", "Siehe https://ferry.test/de/karte."),
    ("zh", "See https://ferry.test/map.", "请参阅https://ferry.test/map。"),
    ("fi", "Write to crew@ferry.test", "Kirjoita crew@ferry.test:iin"),
    ("ja", "Harbour: ", "港："),
    ("de", "The lamp on the pier is lit from dusk\nuntil the last boat is in.",
     "Die Lampe am Anleger brennt von der\nDämmerung an, bis das letzte Boot\nim Hafen liegt."),
    ("fr", "Leave the pier?", "Quitter le quai\xa0?"),
    ("el", "Leave the pier?", "Αναχώρηση από την προβλήτα;"),
    ("hy", "Leave the pier?", "Լքե՞լ նավամատույցը։"),
    ("ja", "Leave the pier?", "桟橋を離れますか。"),
    ("ja", "_Open...", "開く...(_O)"),
    ("th", "The boat is full. Please wait for the next one.", "เรือเต็มแล้ว กรุณารอเรือลำถัดไปที่ท่าเรือ"),
    ("de", "The boat is full!", "Das Boot ist voll."),
    ("de", "Wait for 5 min", "Warte noch 5 Min."),
    ("de", "First, board. Second, sit.", "1) Einsteigen. 2) Hinsetzen."),
    ("he", "Report of the trip", 'דו"ח על הנסיעה'),
    ("de", "Guests who miss the ferry", "Gäste, die die Fähre verpassen"),
    ("fr", "You are wrong", "Vous vous trompez"),
    ("tr", "Row slowly", "Yavaş yavaş kürek çek"),
    ("de", "The boat is full. Please wait.", "Das Boot ist voll, bitte warten Sie."),
    ("en-GB", "Share your route with the crew", "Share your route with the crew"),
    ("fi", "Next page", ">>"),
    ("de", "  PIER   The pier to use", "  STEG   Steg zum Anlegen"),
    ("de", "A quotation mark is missing", 'Es fehlt ein "'),
    ("de", "Save logs to BERTH/..", "Logbücher in PLATZ/… ablegen"),
    ("he", "Trips in the past 7 days", "נסיעות בשבוע האחרון"),
    ("el", "You have now been successfully checked in.", "Έγινε η επιβίβαση."),
    ("de", "Take the bus or the boat, not both.",
     "Nehmen Sie bitte den Bus oder aber das Boot. Beides zugleich geht leider nicht."),
    ("de", "Report faults to <crew@ferry.test>",
     "Fehler an <crew@ferry.test> melden, Fehler der Übersetzung an <https://ferry.test/sprachen/deutsch>"),
    ("de", "`", "„"),
    ("de", "wait for SECS seconds", "warte SEKUNDEN Sekunden"),
    ("de", "Like this:\nMon, 14 Aug 02:34 -0600", "So wie hier:\nMo, 14. Aug 10:15 +0200"),
    ("de", "translator-credits", "Die Mannschaft der Fähre, 2019, und alle Helfer am Steg, 2020"),
    ("de", "Usage: moor PIER1 [PIER2]", "Aufruf: moor STEG1 [STEG2]"),
    ("de", "Usage: moor {pier-name}", "Aufruf: moor {Name-des-Stegs}"),
    ("de", "Use --deck={upper,lower,car}", "Nimm --deck=(upper,lower,car)"),
    ("vi", "{n, plural, one {# boat} other {# boats}}", "{n, plural, other {# thuyền}}"),
    ("de", "  a  stop before the first pier\n  b  wait until the next boat",
     "  a  hält vor dem ersten Steg am Hafen an\n  a  hält vor dem ersten Steg am Hafen an und wartet"),
    ("uk", "The length of the crossing", "Час у морі"),
    ("ja", "Automatic berth assignment", "自動的停泊位置割当"),
    ("fa", "It is 2.5 km away", "۲/۵ کیلومتر فاصله دارد"),
    ("fa", "Deck 3/4 is open", "عرشهٔ ۳/۴ باز است"),
    ("de", "North Star", "North Star"),
    ("ru", "dd.mm.yyyy hh:mm", "dd.mm.yyyy hh:mm"),
    ("de", "ferry --port north --deck upper", "ferry --port north --deck upper"),
    ("sr", "The crossing is closed", "Prelaz je danas zatvoren"),
    ("oc", "The list of the boats is in the office", "La lista de las naus es dins lo burèu"),
]  # fmt: skip


@pytest.mark.parametrize(("language", "source", "text", "expected"), FAULTY)
def test_a_fault_gets_one_finding_and_its_fix(reviewed, language, source, text, expected):
    assert reviewed(language, source, text) == [expected]
    if fixed := expected.partition(" → ")[2]:
        assert reviewed(language, source, fixed) == []


@pytest.mark.parametrize(("language", "source", "text"), SOUND)
def test_what_a_language_does_rightly_is_left_alone(reviewed, language, source, text):
    assert reviewed(language, source, text) == []


def test_the_rest_of_the_file_tells_a_short_copy_from_a_loanword(reviewed):
    others = [
        ("Delete the route", "Route löschen"),
        ("New user", "Neuer Benutzer"),
        ("Old cache", "Alter Cache"),
    ]
    assert reviewed("de", "Delete User", "Delete User") == []
    assert reviewed("de", "Delete User", "Delete User", *others) == ["untranslated"]
    assert reviewed("de", "Route cache", "Route cache", *others) == []


def test_letters_that_no_listed_language_has_clear_a_neighbour_of_theirs(reviewed):
    others = [(f"Pier {'x' * number}", f"Пристаниште {'а' * number}") for number in range(60)]
    source = "We have already been to the harbour where this loop ends"
    assert reviewed("sr", source, "Већ смо посетили луку до које води ова петља у мору", *others) == []


def test_a_reference_excuses_what_it_does_too(shown):
    source, text = "Is the boat full?", "Das Boot ist wohl voll."
    assert shown(text, "Ist das Boot voll?", source=source)[0].startswith(
        "punctuation [.] Ends with a full stop"
    )
    assert shown(text, "Das Boot ist voll.", source=source) == []


@pytest.mark.parametrize(
    "unit", ["(", ")", ". ", "a a ", " ", "\n", "5 m ", "http://a ", "a@", "。", '"', "a" * 40]
)
def test_long_runs_of_anything_are_ordinary_input(reviewed, unit):
    assert "url" in reviewed("de", f"See a@b.org {unit * 5000} x", f"Siehe {unit * 5001} y.")

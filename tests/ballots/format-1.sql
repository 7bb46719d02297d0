-- A simulated tasting, as format 1 of the store holds it.
BEGIN TRANSACTION;
CREATE TABLE answers (visit INTEGER REFERENCES visits, step INTEGER, answer TEXT, PRIMARY KEY (visit, step));
INSERT INTO "answers" VALUES(1,0,'{"q0": ["7"], "q1": ["1"]}');
INSERT INTO "answers" VALUES(1,1,'{"q0": ["3"], "q1": []}');
INSERT INTO "answers" VALUES(1,2,'{"q2": ["1"]}');
INSERT INTO "answers" VALUES(2,0,'{"q0": ["4"], "q1": []}');
INSERT INTO "answers" VALUES(2,1,'{"q0": ["8"], "q1": ["1"]}');
INSERT INTO "answers" VALUES(2,2,'{"q2": ["2"]}');
CREATE TABLE servings (seat INTEGER, consumer TEXT, session INTEGER, position INTEGER, product TEXT, code TEXT, PRIMARY KEY (session, seat, position));
INSERT INTO "servings" VALUES(1,'C001',1,1,'A','812');
INSERT INTO "servings" VALUES(1,'C001',1,2,'B','870');
INSERT INTO "servings" VALUES(2,'C002',1,1,'B','870');
INSERT INTO "servings" VALUES(2,'C002',1,2,'A','812');
CREATE TABLE test (key TEXT, ballot TEXT, open INTEGER, session INTEGER, port INTEGER);
INSERT INTO "test" VALUES('9j43fdhxqyt4','{
  "asks": [
    {
      "form": "liking",
      "name": "liking",
      "text": "How much do you like this sample?",
      "labels": [
        "Dislike extremely",
        "Dislike very much",
        "Dislike moderately",
        "Dislike slightly",
        "Neither like nor dislike",
        "Like slightly",
        "Like moderately",
        "Like very much",
        "Like extremely"
      ]
    },
    {
      "form": "cata",
      "name": "",
      "text": "Which of these words describe it? Tick all that apply.",
      "labels": [
        "sweet",
        "dry"
      ]
    },
    {
      "form": "about",
      "name": "Age",
      "text": "Age",
      "labels": [
        "young",
        "old"
      ]
    }
  ],
  "title": "Tasting",
  "notice": "Taking part is voluntary, and you may stop at any time. Your answers are kept without your name.\nIf you have a food allergy or intolerance, ask the staff before you taste anything.",
  "pause": 0,
  "language": "en",
  "phrases": {
    "start": "I agree. Start",
    "seat_field": "Seat number, if you were given one",
    "seat_again": "Your seat number from last time",
    "seat": "Seat",
    "sample": "Sample",
    "samples": "Taste the samples from left to right",
    "about": "About you",
    "next": "Next",
    "unanswered": "Please answer this question.",
    "ranks": "Please give each sample a different place.",
    "pause": "Please rinse with water and wait. The next sample follows by itself.",
    "thanks": "Thank you. Your answers are saved.",
    "come_back": "Please note your seat number for the next session.",
    "next_taster": "Next taster",
    "full": "This test is full. Thank you for coming.",
    "closed": "This test is closed.",
    "no_seat": "There is no such seat. Please check the number.",
    "taken": "That seat is taken. Please ask the staff.",
    "freed": "This ballot is no longer in use. Please ask the staff.",
    "unsaved": "That was not saved. Please tell the staff, and then try again."
  },
  "test": null,
  "pair": []
}',0,1,NULL);
CREATE TABLE visits (id INTEGER PRIMARY KEY, seat INTEGER, session INTEGER, token TEXT UNIQUE, holds INTEGER, seen REAL, UNIQUE (session, seat, holds));
INSERT INTO "visits" VALUES(1,1,1,'11111111111111111111111111111111',1,1.79878028682543945307e+09);
INSERT INTO "visits" VALUES(2,2,1,'22222222222222222222222222222222',1,1.79878028682669496539e+09);
COMMIT;
PRAGMA user_version = 1;

from workspace import Workspace

# A change to a good spec, and words that its refusal must hold.
FAULTS = [
    ("models.tiny.train.lerning_rate=0.1", "models.tiny.train.lerning_rate", 'did you mean "learning_rate"'),
    ("models.tiny.type=cnn_lstm", "models.tiny.type", 'did you mean "cnn_bilstm"'),
    ("models.tiny.hidden[1]=0", "models.tiny.hidden[1]", "at least 1"),
    ("models.tiny.hidden=[1,2,3]", "models.tiny.hidden", "a list of 2"),
    ("models.tiny.dropout.0=1", "models.tiny.dropout[0]", "below 1"),
    ("models.tiny.filters=2.5", "whole number"),
    ("models.tiny.window=90min", "models.tiny", "window"),
    ('models.tiny.filters={"from":2,"to":4}', "wattsplit tune"),
    ('models.a b={"type":"knn"}', "models.a b", "letters"),
    ("data.sources[0].columns.heat_pump=heatpmp", "home.csv", "heat_pump"),
    ("data.sources[0].file=nowhere.csv", "nowhere.csv"),
    ("data.sources[0].unit=kwatt", "data.sources[0].unit"),
    ("data.sources[0].missing.main=0", "missing.main", '"mains"'),
    ("data.timezone=Europe/Lundon", "timezone", "Europe/Lundon"),
    ("data.from=1 May", "from"),
    ('inputs=["mains","temprature"]', '"temprature"', '"temperature"'),
    ('inputs=["mains","calendar.mnth"]', "calendar.month"),
    ('inputs=["mains","calendar.holiday"]', "holidays"),
    ('inputs=["mains","heat_pump"]', "is a target"),
    ('inputs=["temperature"]', '"mains"'),
    ("on_watts.heatpump=5", "on_watts.heatpump", '"heat_pump"'),
    ("split.test=1", "split.test", "below 1"),
    ('split.test={"from":"2030-01-01","to":"2030-02-01"}', "test part is empty", "2023-01-01"),
    ('split.test={"from":"2000-01-01","to":"2030-02-01"}', "training part is empty"),
    ('split.test={"homes":["home1"]}', '"home_1"'),
    ("seeds=[1,1]", "seeds", "different"),
    ("seeds", "--set seeds"),
]


class Specs(Workspace):
    def test_each_fault_is_named_with_its_place_and_leaves_nothing_behind(self):
        for change, *words in FAULTS:
            with self.subTest(change):
                self.assert_refused(self.run_spec("--set", change, status=2), "spec.json", *words)
                self.assertFalse((self.folder / "out").exists())

    def test_broken_json(self):
        for text, word in [
            ('{"data": {},\n}', "line 2"),
            ('{"a": 1, "a": 2}', "twice"),
            ("[" * 99999, "nested"),
            ("3", "object"),
        ]:
            (self.folder / "bad.json").write_text(text)
            self.assert_refused(self.wattsplit("run", "bad.json", status=2), "bad.json", word)

    def test_options(self):
        self.assert_refused(self.run_spec("--model", "tinny", status=2), 'did you mean "tiny"')
        self.assert_refused(self.run_spec("--threads", 0, status=2), "--threads")
        self.assert_refused(self.wattsplit("trian", status=2), "trian")
        self.assertRegex(self.wattsplit("--version").stdout, r"wattsplit \d+\.\d+")

    def test_defaults_are_filled_in_by_type(self):
        self.spec["models"] = {"a": {"type": "dae", "window": 4, "train": {"steps": 2}}, "b": {"type": "knn"}}
        self.run_spec("--model", "a")
        spec = self.json("out/spec.json")
        self.assertEqual(list(spec["models"]), ["a"])
        train = spec["models"]["a"]["train"]
        self.assertEqual((train["steps"], train["batch"], train["optimizer"]), (2, 64, "adam"))
        self.assertEqual((spec["data"]["step"], spec["on_watts"], spec["seeds"]), ("1h", {"heat_pump": 10}, [0]))

    def test_defaults_follow_the_data(self):
        self.spec["models"] = {"short": {"type": "lstm", "window": 4, "hidden": [2]}}
        self.run_spec()
        train = self.json("out/spec.json")["models"]["short"]["train"]
        self.assertEqual((train["epochs"], train["patience"]), (180, 300))  # 17 batches an epoch, not 500.
        self.wattsplit("simulate", "--days", 4, "--step", "1min", "--out", "fine.csv")
        self.spec["models"] = {"fine": {"type": "cnn_bilstm", "filters": 2, "train": {"steps": 1}}}
        self.run_spec("--set", "data.sources[0].file=fine.csv", out="fine")
        model = self.json("fine/spec.json")["models"]["fine"]
        self.assertEqual((model["window"], model["stride"], model["filters"]), (128, 1, 2))

from symbayes.errors import Source
from symbayes.files.tables import parse_table
from symbayes.jobs.classify_input import messages_in


def labels_in(text):
    return list(messages_in(parse_table(Source("mail.csv", text), ["message"]), "message", None).labels)


def test_a_class_typed_in_several_ways_is_one_class():
    text = "message,class\na,spam\nb,Spam.\nc,ｓｐａｍ\nd,A+\ne,A-\n"
    assert labels_in(text) == ["spam", "spam", "spam", "A+", "A-"]


def test_a_column_of_notes_after_the_messages_class_is_not_the_class():
    assert labels_in("message,Label,notes\nfree,spam,new\nreport,ham,old\n") == ["spam", "ham"]

"""freshet lab"""


def test_tells_a_story_for_each_invalid_algorithm_and_for_the_second_theorem(freshet):
    text = freshet("lab").stdout
    titles = ["Degree by vertex", "Jacobi", "Delta-stepping", "A threshold", "Betweenness", "Labelling"]
    for title in [*titles, "A BFS tree", "A subgraph"]:
        story = text.split(f"\n\n{title}")[1].split("\n\n")[0]
        for heading in ["Graph", "Change", "Reads", "Result", "But"]:
            assert f"\n  {heading}" in story
    assert freshet("lab", ranks=2).stdout == text

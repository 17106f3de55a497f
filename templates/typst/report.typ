<% for section in report.sections %>
#heading(level: 2)[<< inline(section.heading) >>]

<< items(section.items) >>

<% endfor %>

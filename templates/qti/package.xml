<% macro manifest(ident, figures) %>
<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="<< ident >>_manifest" xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">
<metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>
<organizations/>
<resources>
<resource identifier="<< ident >>" type="imsqti_xmlv1p2"><file href="<< ident >>/<< ident >>.xml"/><dependency identifierref="<< ident >>_settings"/></resource>
<resource identifier="<< ident >>_settings" type="associatedcontent/imscc_xmlv1p1/learning-application-resource" href="<< ident >>/assessment_meta.xml"><file href="<< ident >>/assessment_meta.xml"/></resource>
<% for name in figures %>
<resource identifier="<< name[:-4] >>" type="webcontent" href="figures/<< name >>"><file href="figures/<< name >>"/></resource>
<% endfor %>
</resources>
</manifest>
<% endmacro %>

<% macro assessment(ident, quiz, groups) %>
<?xml version="1.0" encoding="UTF-8"?>
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="<< ident >>" title="<< quiz.title >>">
<qtimetadata><qtimetadatafield><fieldlabel>cc_maxattempts</fieldlabel><fieldentry>1</fieldentry></qtimetadatafield></qtimetadata>
<section ident="root_section">
<% for title, points, entries in groups %>
<section ident="<< ident >>_<< loop.index >>" title="<< title >>">
<selection_ordering><selection><selection_number>1</selection_number><selection_extension><points_per_item><< points >></points_per_item></selection_extension></selection></selection_ordering>
<% for entry in entries %>
<< entry >>
<% endfor %>
</section>
<% endfor %>
</section>
</assessment>
</questestinterop>
<% endmacro %>

<% macro settings(ident, quiz, points) %>
<?xml version="1.0" encoding="UTF-8"?>
<quiz identifier="<< ident >>" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
<title><< quiz.title >></title>
<description><< markdown(quiz.instructions)|forceescape >></description>
<shuffle_answers>false</shuffle_answers>
<quiz_type>assignment</quiz_type>
<points_possible><< points >></points_possible>
<allowed_attempts>1</allowed_attempts>
<available>false</available>
</quiz>
<% endmacro %>
